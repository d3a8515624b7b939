// Package registry is a mock of the Schema Registry's REST API, for tests. It checks no schema.
package registry

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
)

// The one user that it knows.
const Username, Password = "reader", "loopback-only-pw"

// Schema is as the API has it, where no Type means Avro.
type Schema struct {
	Text       string      `json:"schema"`
	Type       string      `json:"schemaType,omitempty"`
	References []Reference `json:"references,omitempty"`
}

// Reference names another subject's schema.
type Reference struct {
	Name    string `json:"name"`
	Subject string `json:"subject"`
	Version int    `json:"version"`
}

// Mock serves HTTPS on loopback.
type Mock struct {
	*httptest.Server
	Down     atomic.Bool // It then answers 503.
	Requests atomic.Int64

	mu       sync.Mutex
	schemas  []Schema         // The first has the id 1.
	subjects map[string][]int // The ids of each one's versions.
}

// Start returns a registry that lasts as long as the test.
func Start(t *testing.T) *Mock {
	m, routes := &Mock{subjects: map[string][]int{}}, http.NewServeMux()
	for pattern, answer := range map[string]func(*http.Request) (any, int){
		"GET /schemas/types":    func(*http.Request) (any, int) { return []string{"AVRO", "PROTOBUF"}, 0 },
		"GET /schemas/ids/{id}": m.byID, "GET /subjects/{subject}/versions/{version}": m.byVersion,
		"POST /subjects/{subject}": m.lookUp, "POST /subjects/{subject}/versions": m.register,
	} {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			m.Requests.Add(1)
			m.mu.Lock()
			defer m.mu.Unlock()
			var body any
			var code int
			user, password, _ := r.BasicAuth()
			if m.Down.Load() {
				code = 50301
			} else if user != Username || password != Password {
				code = 40101
			} else {
				body, code = answer(r)
			}
			if code != 0 { // A careless server repeats what it was sent.
				w.WriteHeader(code / 100)
				body = map[string]any{"error_code": code, "message": fmt.Sprintf("failed for %s:%s", user, password)}
			}
			_ = json.NewEncoder(w).Encode(body) // The client may have gone.
		})
	}
	m.Server = httptest.NewTLSServer(routes)
	t.Cleanup(m.Close)
	return m
}

// Settings are those of "schema_registry".
func (m *Mock) Settings() map[string]any {
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: m.Certificate().Raw})
	return map[string]any{"url": m.URL, "username": Username, "password": Password, "tls": map[string]any{"ca": string(ca)}}
}

// Add gives a subject its next version, and returns that one's id.
func (m *Mock) Add(subject string, s Schema) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.add(subject, s)
}

func (m *Mock) add(subject string, s Schema) int {
	m.schemas = append(m.schemas, s)
	m.subjects[subject] = append(m.subjects[subject], len(m.schemas))
	return len(m.schemas)
}

func (m *Mock) byID(r *http.Request) (any, int) {
	if id, _ := strconv.Atoi(r.PathValue("id")); id >= 1 && id <= len(m.schemas) {
		return m.schemas[id-1], 0
	}
	return nil, 40403
}

func (m *Mock) version(subject string, n int) any {
	id := m.subjects[subject][n-1]
	return struct {
		Schema
		Subject string `json:"subject"`
		Version int    `json:"version"`
		ID      int    `json:"id"`
	}{m.schemas[id-1], subject, n, id}
}

func (m *Mock) byVersion(r *http.Request) (any, int) {
	subject := r.PathValue("subject")
	count := len(m.subjects[subject])
	n, _ := strconv.Atoi(r.PathValue("version"))
	if r.PathValue("version") == "latest" || n == -1 {
		n = count
	}
	if count == 0 {
		return nil, 40401
	} else if n < 1 || n > count {
		return nil, 40402
	}
	return m.version(subject, n), 0
}

func (m *Mock) lookUp(r *http.Request) (any, int) {
	var s Schema
	if json.NewDecoder(r.Body).Decode(&s) != nil {
		return nil, 42201
	}
	for i, id := range m.subjects[r.PathValue("subject")] {
		if reflect.DeepEqual(m.schemas[id-1], s) {
			return m.version(r.PathValue("subject"), i+1), 0
		}
	}
	return nil, 40403
}

func (m *Mock) register(r *http.Request) (any, int) {
	var s Schema
	if json.NewDecoder(r.Body).Decode(&s) != nil {
		return nil, 42201
	}
	return map[string]int{"id": m.add(r.PathValue("subject"), s)}, 0
}
