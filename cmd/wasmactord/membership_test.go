package main

import (
	"reflect"
	"strings"
	"syscall"
	"testing"

	"github.com/wasmactor/wasmactor/host"
)

func TestClusterSettingsComeFromFlagsAndTheEnvironment(t *testing.T) {
	t.Setenv(secretVariable, "\ufeffsecret\r\n")
	t.Setenv("WASMACTOR_PEERS", "127.0.0.1:2, 127.0.0.1:3,")
	t.Setenv("WASMACTOR_CLUSTER_CA", "ca.pem")
	var root cli
	parsed, err := newParser(&root, nil).Parse(strings.Fields("serve --data d --name a --cluster-listen 127.0.0.1:1 " +
		"--cluster-advertise localhost:1 --cluster-cert a.pem --cluster-key a.key --checkpoint-after 64MiB"))
	must(t, err)
	got, err := root.Serve.cluster(parsed)
	must(t, err)
	want := &host.Cluster{
		Name: "a", Listen: "127.0.0.1:1", Advertise: "localhost:1", Peers: []string{"127.0.0.1:2", "127.0.0.1:3"},
		Secret: "secret", CertFile: "a.pem", KeyFile: "a.key", CAFile: "ca.pem",
	}
	if !reflect.DeepEqual(got, want) || root.Serve.CheckpointAfter != 64<<20 {
		t.Errorf("got %+v and %d bytes, want %+v and 64 MiB", got, root.Serve.CheckpointAfter, want)
	}
}

func TestHalfAClusterHostIsRefusedWithWhatIsMissing(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	const secret, addresses = secretVariable + "=secret", "--cluster-listen 127.0.0.1:0 --peers 127.0.0.1:0"
	for _, tc := range []struct{ env, flags, missing string }{
		{"", "--name a", "--cluster-listen, --peers, " + secretVariable},
		{"", "--cluster-ca ca.pem", "--name, --cluster-listen, --peers, " + secretVariable},
		{"WASMACTOR_PEERS=127.0.0.1:0", "", "--name, --cluster-listen, " + secretVariable},
		{secret, addresses, "--name"},
		{secret + " WASMACTOR_NAME=a", "", "--cluster-listen, --peers"},
		{secretVariable + "=\ufeff", "--name a " + addresses, secretVariable},
	} {
		sh.with(strings.Fields(tc.env)...).fails("also needs "+tc.missing+";", strings.Fields("serve --data data "+tc.flags)...)
		sh.wantNo("data")
	}
}

func TestAStrayClusterVariableLeavesAHostStandalone(t *testing.T) {
	t.Parallel()
	sh := newShell(t).with("WASMACTOR_ADMIN_TOKEN=admin", "WASMACTOR_TOKEN=admin")
	for _, variable := range []string{secretVariable + "=secret", "WASMACTOR_NAME=a"} {
		d := sh.with(variable).start("serve", "--data", "data", "--checkpoint-after", "1048576")
		sh.prints("No types", "types", "--server", d.url)
		d.stop(syscall.SIGTERM)
	}
}
