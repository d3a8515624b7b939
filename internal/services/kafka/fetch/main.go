// Command fetch gets Kafka's jars ahead of their first use, and prints their folder.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/wasmactor/wasmactor/internal/services/kafka"
)

func main() {
	dir, err := kafka.Fetch(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(dir)
}
