//go:build wasip1

// Command guest does whatever an operation's name says, well or badly.
package main

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"runtime"
	"strconv"
	"time"
	"unsafe"

	"github.com/wasmactor/wasmactor/abi"
)

func main() {}

//go:wasmimport wasmactor result
func result(address unsafe.Pointer, size uint32)

//go:wasmimport wasmactor log
func log(level uint32, address unsafe.Pointer, size uint32)

var (
	room, frame []byte
	hoard       [][]byte
	started     = time.Now()
	startupKey  = rand.Text()
)

//go:wasmexport wasmactor_abi_1
func marker() {}

//go:wasmexport wasmactor_buffer
func buffer(size uint32) unsafe.Pointer {
	room = make([]byte, size)
	return unsafe.Pointer(&room[0])
}

//go:wasmexport wasmactor_run
func run(size uint32) {
	var op abi.Op
	for rest := room[:size]; len(rest) > 0; {
		var err error
		if rest, err = abi.ReadOp(rest, &op); err != nil {
			panic(err)
		}
		frame = abi.AppendResult(frame[:0], &abi.Result{Status: abi.StatusOK, Data: handle(&op)})
		result(unsafe.Pointer(&frame[0]), uint32(len(frame)))
	}
}

func handle(op *abi.Op) []byte {
	switch op.Name {
	case "order":
		return total(op.Data)
	case "time":
		return strconv.AppendInt(nil, time.Now().UnixMilli(), 10)
	case "sleep":
		time.Sleep(24 * time.Hour)
		return []byte(time.Since(started).Truncate(time.Hour).String())
	case "random":
		return []byte(rand.Text())
	case "startup key":
		return []byte(startupKey)
	case "look around":
		_, fileErr := os.ReadFile("main.go")
		_, listenErr := net.FileListener(os.NewFile(3, ""))
		return fmt.Append(nil, len(os.Args), len(os.Environ()), fileErr != nil, listenErr != nil)
	case "print":
		fmt.Print("to ")
		fmt.Println("stdout: é")
		log(uint32(abi.LogError), unsafe.Pointer(&op.Data[0]), uint32(len(op.Data)))
		fmt.Fprint(os.Stderr, "unfinished")
	case "chatter":
		for range 500 {
			fmt.Println("chatter")
		}
	case "descend":
		depth, _ := strconv.Atoi(string(op.Data))
		return strconv.AppendInt(nil, int64(descend(depth)), 10)
	case "collect":
		done := make(chan bool)
		go func() { runtime.GC(); done <- true }()
		<-done
	case "panic":
		panic("the till is empty")
	case "exit":
		os.Exit(3)
	case "spin":
		for {
		}
	case "allocate":
		for {
			hoard = append(hoard, make([]byte, 1<<20))
		}
	}
	return op.Data
}

func descend(depth int) int {
	if depth == 0 {
		return 0
	}
	return descend(depth-1) + 1
}

func total(data []byte) []byte {
	var order struct {
		Customer string `json:"customer"`
		Items    []struct {
			SKU      string `json:"sku"`
			Quantity int    `json:"quantity"`
			Cents    int    `json:"cents"`
		} `json:"items"`
		Total int `json:"total"`
	}
	if err := json.Unmarshal(data, &order); err != nil {
		panic(err)
	}
	for _, item := range order.Items {
		order.Total += item.Quantity * item.Cents
	}
	out, _ := json.Marshal(&order)
	return out
}
