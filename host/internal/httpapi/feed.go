package httpapi

import (
	"github.com/wasmactor/wasmactor/host/internal/partition"
	"github.com/wasmactor/wasmactor/host/internal/service"
)

var feedRoutes = []route{
	{"POST", "/v1/topics/{topic}", (*call).publish, "key " + holding, false},
	{"POST", "/v1/topics/{topic}/batch", (*call).publishBatch, "", false},
	{"GET", "/v1/topics", (*call).topics, paging, false},
	{"GET", "/v1/topics/{topic}", (*call).topic, "", false},
	{"PATCH", "/v1/topics/{topic}", (*call).patchTopic, "", false},

	{"POST", "/v1/subscriptions/{name}/pull", (*call).pull, "max wait lease", false},
	{"POST", "/v1/subscriptions/{name}/ack", settle(partition.Ack), "", false},
	{"POST", "/v1/subscriptions/{name}/nack", settle(partition.Nack), "", false},
	{"POST", "/v1/subscriptions/{name}/extend", settle(partition.Extend), "", false},
	{"GET", "/v1/subscriptions", (*call).subscriptions, paging, false},
	{"GET", "/v1/subscriptions/{name}", (*call).subscription, "", false},
	{"PUT", "/v1/subscriptions/{name}", (*call).putSubscription, "", false},
	{"DELETE", "/v1/subscriptions/{name}", onSetting(service.DeleteSubscription), "", false},
	{"POST", "/v1/subscriptions/{name}/pause", onSetting(service.Pause), "", false},
	{"POST", "/v1/subscriptions/{name}/resume", onSetting(service.Unpause), "", false},
	{"POST", "/v1/subscriptions/{name}/rewind", (*call).rewind, "", false},

	{"GET", "/v1/types/{type}/count", (*call).count, "*", false},
}
