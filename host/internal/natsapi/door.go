package natsapi

import (
	"cmp"
	"crypto/subtle"
	"maps"
	"sync"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/wasmactor/wasmactor/host/internal/connect/natssink"
	"github.com/wasmactor/wasmactor/host/internal/service"
)

// door admits the tokens that HTTP does.
type door struct {
	service            service.Service
	token, bridgeToken string

	mu       sync.Mutex
	admitted map[uint64]string // The clients that came with another host's token.
}

// Check implements [server.Authentication]. A client that has no setting for a token may give it as its password.
func (d *door) Check(c server.ClientAuthentication) bool {
	token := cmp.Or(c.GetOpts().Token, c.GetOpts().Password)
	if same(token, d.bridgeToken) {
		return true
	}
	if d.token != "" && !same(token, d.token) {
		if admitted, _ := d.service.Admits([]byte(token)); !admitted {
			return false
		}
		d.mu.Lock()
		d.admitted[c.GetID()] = token
		d.mu.Unlock()
	}
	// So only the host can publish on a sink's subject or an inbox, and only it hears requests.
	requests := []string{natssink.Ask + ".>", natssink.Tell + ".>"}
	c.RegisterUser(&server.User{Permissions: &server.Permissions{
		Publish:   &server.SubjectPermission{Allow: requests},
		Subscribe: &server.SubjectPermission{Deny: append([]string{"$SYS.>", "$JS.>"}, requests...)},
	}})
	return true
}

func same(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

// sweep cuts off the clients whose token has been replaced, and reports whether the host knows which tokens hold.
func (d *door) sweep(srv *server.Server) (known bool) {
	if _, known = d.service.Admits(nil); !known {
		return false
	}
	d.mu.Lock()
	clients := maps.Clone(d.admitted)
	d.mu.Unlock()
	for id, token := range clients {
		if admitted, _ := d.service.Admits([]byte(token)); !admitted || srv.GetClient(id) == nil {
			_ = srv.DisconnectClientByID(id) // It may have left.
			d.mu.Lock()
			delete(d.admitted, id)
			d.mu.Unlock()
		}
	}
	return true
}
