package host

import (
	"context"
	"net"

	"github.com/wasmactor/wasmactor/host/internal/api/natsapi"
)

// ServeNATS lets outside NATS clients ask, tell, and hear the subscriptions whose
// sink is this port, until ctx ends or the host stops. It closes the listener.
// A client gives the token as its NATS token. Other hosts learn it only from [Host.Serve].
func (h *Host) ServeNATS(ctx context.Context, ln net.Listener, access Access) error {
	allowed, err := h.allow(access, ln)
	if err != nil {
		return err
	}
	return natsapi.Serve(ctx, ln, h.service, h.service.NewVerifier(allowed.Token, allowed.Issuer), h.logger)
}
