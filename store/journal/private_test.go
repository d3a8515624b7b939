package journal

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// The fields that private.go reaches are checked as they are used. Calls are not.
func TestNATSStillDeclaresWhatIsLinkedTo(t *testing.T) {
	folder, err := exec.Command("go", "list", "-f", "{{.Dir}}", "github.com/nats-io/nats-server/v2/server").Output()
	if err != nil {
		t.Fatal(err)
	}
	declarations := [][2]string{
		{"jetstream.go", "func (a *Account) lookupStream(name string) (*stream, error) {"},
		{"stream.go", "func (mset *stream) Store() StreamStore {"},
		{"stream.go", "func (mset *stream) processJetStreamMsg(subject, reply string, hdr, msg []byte, lseq uint64, ts int64, mt *msgTrace, sourced bool, needIsolation bool) error {"},
		{"jetstream_cluster.go", "func (mset *stream) raftNode() RaftNode {"},
		{"raft.go", "func (s *Server) lookupRaftNode(group string) RaftNode {"},
		{"raft.go", "// Lock should be held.\nfunc (n *raft) campaign(et time.Duration) error {"},
		{"raft.go", "peerRemoveTimeout    = peerRemoveTimeoutDefault"},
		{"client.go", "func (c *client) sendErr(err string) {"},
		{"filestore.go", "func (fs *fileStore) isClosed() bool {\n\treturn fs.closed.Load()"},
		{"filestore.go", "func (fs *fileStore) newMsgBlockForWrite() (*msgBlock, error) {"},
		{"filestore.go", "func (mb *msgBlock) compact() error {"},
		{"server.go", "func (s *Server) getOpts() *Options {"},
		{"server.go", "func (s *Server) setOpts(opts *Options) {"},
		{"route.go", "func (s *Server) createRoute(conn net.Conn, rURL *url.URL, rtype RouteType, gossipMode byte, accName string) *client {"},
		{"events.go", "func getHash(name string) string {"},
	}
	own, _ := os.ReadFile("private.go")
	if n := strings.Count(string(own), "\n//go:linkname "); n != len(declarations) {
		t.Errorf("private.go links to %d names, and %d are checked here", n, len(declarations))
	}
	// The logger, Wipe and the guards of names go by these words.
	for _, want := range append(declarations, [][2]string{
		{"stream.go", "critical write error: %v"},
		{"stream.go", "mset.processJetStreamMsg(im.subj, im.rply, im.hdr, im.msg, 0, 0, im.mt, false, true)"},
		{"raft.go", `n.error("Critical write error: %v"`},
		{"jetstream.go", "resources, will be DISABLED"},
		{"jetstream_cluster.go", "our server was removed"},
		{"jetstream_cluster.go", "if err := mset.flushAllPending(); err != nil {\n\t\treturn err\n\t}\n\treturn mset.node.InstallSnapshot("},
		{"filestore.go", `purgeDir = "__msgs__"`},
		{"filestore.go", `newScan = "%d.new"`},
		{"jetstream_cluster.go", `s.Debugf("Starting stream monitor for '%s > %s' [%s]", sa.Client.serviceAccount(), sa.Config.Name,`},
		{"raft.go", `fmt.Sprintf("RAFT [%s - %s] %s", n.id, n.group, format)`},
		{"raft.go", "func (n *raft) truncateWAL(term, index uint64) {\n\tn.debug(\"Truncating and repairing WAL to Term %d Index %d\", term, index)"},
		{"jetstream.go", "Error recreating stream "},
		{"route.go", "Error listening on router port"},
		{"route.go", "s.createRoute(conn, nil, Implicit, gossipDefault, _EMPTY_)"},
		{"parser.go", "effective *= 16"},
		{"route.go", "gossipDefault = byte(iota)"},
		{"server.go", `s.Errorf("%s Accept error: %v", acceptName, err)`},
	}...) {
		source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(folder)), want[0]))
		if !strings.Contains(string(source), want[1]) {
			t.Errorf("%s no longer has %q (%v)", want[0], want[1], err)
		}
	}
}
