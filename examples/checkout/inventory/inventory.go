// Command inventory is a warehouse's stock, which checkouts reserve and may release.
package main

import "github.com/wasmactor/wasmactor/guest-sdk/go/actor"

// Line is a quantity of one product.
type Line struct {
	SKU string
	Qty int64
}

// The commands.
type (
	Restock struct {
		SKU string
		Qty uint32
	}
	Reserve struct {
		Checkout string
		Items    []Line
	}
	Release struct{ Checkout string }
)

// The events.
type (
	Restocked Restock
	Reserved  Reserve
	Released  Release
)

// Inventory is the state.
type Inventory struct {
	Stock map[string]int64
	// A released checkout stays here with no lines, so that a reservation which
	// turns up after its own release is refused.
	reservations map[string][]Line
}

func (Inventory) restock(c Restock) actor.Decision { return actor.Emit(Restocked(c)) }

func (inv Inventory) reserve(c Reserve) actor.Decision {
	if _, seen := inv.reservations[c.Checkout]; seen {
		return actor.Reject("duplicate", "checkout "+c.Checkout+" has already reserved or released")
	}
	taken := map[string]int64{} // A product may be on several lines.
	for _, line := range c.Items {
		if line.Qty <= 0 {
			return actor.Reject("invalid_item", line.SKU+": qty must be positive")
		}
		if line.Qty > inv.Stock[line.SKU]-taken[line.SKU] {
			return actor.Reject("out_of_stock", "there is not enough "+line.SKU)
		}
		taken[line.SKU] += line.Qty
	}
	return actor.Emit(Reserved(c))
}

func (Inventory) release(c Release) actor.Decision { return actor.Emit(Released(c)) }

func (inv Inventory) restocked(e Restocked) Inventory {
	inv.Stock[e.SKU] += int64(e.Qty)
	return inv
}

func (inv Inventory) reserved(e Reserved) Inventory {
	for _, line := range e.Items {
		inv.Stock[line.SKU] -= line.Qty
	}
	inv.reservations[e.Checkout] = e.Items
	return inv
}

func (inv Inventory) released(e Released) Inventory {
	for _, line := range inv.reservations[e.Checkout] {
		inv.Stock[line.SKU] += line.Qty
	}
	inv.reservations[e.Checkout] = nil
	return inv
}

var inventory = actor.Define("inventory",
	actor.Initial(Inventory{Stock: map[string]int64{}, reservations: map[string][]Line{}}),
	actor.Decide(Inventory.restock), actor.Apply(Inventory.restocked),
	actor.Decide(Inventory.reserve).Private().AllowUnknownFields(), actor.Apply(Inventory.reserved),
	actor.Decide(Inventory.release).Private(), actor.Apply(Inventory.released),
)

func init() { actor.Export(inventory) }
func main() {}
