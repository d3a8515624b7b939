// Package pipeline holds the example's settings, for its demonstration and its tests.
package pipeline

import (
	"embed"
	"io/fs"
	"strings"
)

var (
	// Inputs are the Kafka topics that are read.
	Inputs = []string{"orders", "payments", "stock"}

	// Schema makes the read model's table.
	//go:embed schema.sql
	Schema string

	// Sample is some records, one on a line as TOPIC KEY VALUE.
	//go:embed sample.txt
	Sample string

	//go:embed sources subscriptions
	settings embed.FS
)

// Output is the Kafka topic that gets the orders' events.
const Output = "order-events"

// Settings returns what to PUT at each path of a host, with these servers in place of those in the files.
func Settings(broker, database string) map[string]string {
	servers := strings.NewReplacer("127.0.0.1:9092", broker, "postgres://127.0.0.1:5432/shop", database)
	bodies := map[string]string{}
	files, _ := fs.Glob(settings, "*/*.json") // Embedded files cannot fail to be read.
	for _, file := range files {
		text, _ := settings.ReadFile(file)
		bodies["/v1/"+strings.TrimSuffix(file, ".json")] = servers.Replace(string(text))
	}
	return bodies
}
