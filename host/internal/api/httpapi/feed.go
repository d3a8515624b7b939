package httpapi

import (
	"github.com/wasmactor/wasmactor/host/internal/rules/partition"
	"github.com/wasmactor/wasmactor/host/internal/service"
)

var feedRoutes = []route{
	{"POST", "/v1/topics/{topic}", (*call).publish, "key " + holding, topicSenders},
	{"POST", "/v1/topics/{topic}/batch", (*call).publishBatch, "", topicSenders},
	{"GET", "/v1/topics", (*call).topics, paging, readers},
	{"GET", "/v1/topics/{topic}", (*call).topic, "", topicReaders},
	{"PATCH", "/v1/topics/{topic}", (*call).patchTopic, "", admins},

	{"POST", "/v1/subscriptions/{name}/pull", (*call).pull, "max wait lease", subscriptionCallers},
	{"POST", "/v1/subscriptions/{name}/ack", settle(partition.Ack), "", subscriptionCallers},
	{"POST", "/v1/subscriptions/{name}/nack", settle(partition.Nack), "", subscriptionCallers},
	{"POST", "/v1/subscriptions/{name}/extend", settle(partition.Extend), "", subscriptionCallers},
	{"GET", "/v1/subscriptions", (*call).subscriptions, paging, readers},
	{"GET", "/v1/subscriptions/{name}", (*call).subscription, "", subscriptionUsers},
	{"PUT", "/v1/subscriptions/{name}", (*call).putSubscription, "", admins},
	{"DELETE", "/v1/subscriptions/{name}", onSetting(service.DeleteSubscription), "", admins},
	{"POST", "/v1/subscriptions/{name}/pause", onSetting(service.PauseSubscription), "", admins},
	{"POST", "/v1/subscriptions/{name}/resume", onSetting(service.ResumeSubscription), "", admins},
	{"POST", "/v1/subscriptions/{name}/rewind", (*call).rewind, "", admins},

	{"GET", "/v1/types/{type}/count", (*call).count, "*", typeReaders},
}
