"""An order that is created, paid and shipped, or else cancelled."""

from dataclasses import dataclass, field
from datetime import timedelta

from wasmactor import Behaviour, Decision, emit, reject

TIME_TO_PAY = timedelta(minutes=30)
MOST_CENTS = 2**63 - 1


@dataclass
class Item:
    sku: str
    qty: int
    price_cents: int


@dataclass
class Create:
    customer: str
    items: list[Item]


@dataclass
class Pay:
    payment_id: str
    amount_cents: int


@dataclass
class Ship:
    tracking: str


@dataclass
class Cancel:
    pass


# Each event has the fields of its command.
@dataclass
class Created(Create):
    pass


@dataclass
class Paid(Pay):
    pass


@dataclass
class Shipped(Ship):
    pass


@dataclass
class Cancelled:
    pass


@dataclass
class Reply:
    status: str


@dataclass
class Order:
    """The state. Its status is empty until it is created."""

    status: str = ""
    customer: str = ""
    items: list[Item] = field(default_factory=list)
    total_cents: int = 0


order = Behaviour("order", Order())


@order.decide(replies=Reply)
def create(state: Order, command: Create) -> Decision:
    if state.status:
        return not_now(state)
    if not command.items:
        return reject("no_items", "an order needs at least one item")
    for item in command.items:
        if item.qty <= 0 or item.price_cents < 0:
            return reject("invalid_item", f"{item.sku}: qty must be positive and price_cents must not be negative")
    if total(command.items) > MOST_CENTS:
        return reject("total_overflow", "the total does not fit in 64 bits")
    event = Created(command.customer, command.items)
    return emit(event).start_timer("unpaid", TIME_TO_PAY, Cancel()).reply(Reply("created"))


@order.decide(replies=Reply)
def pay(state: Order, command: Pay) -> Decision:
    if state.status != "created":
        return not_now(state)
    if command.amount_cents != state.total_cents:
        return reject("wrong_amount", f"amount_cents must be the total, {state.total_cents}")
    return emit(Paid(command.payment_id, command.amount_cents)).cancel_timer("unpaid").reply(Reply("paid"))


@order.decide(replies=Reply)
def ship(state: Order, command: Ship) -> Decision:
    if state.status != "paid":
        return not_now(state)
    return emit(Shipped(command.tracking)).reply(Reply("shipped"))


@order.decide(replies=Reply)
def cancel(state: Order, _: Cancel) -> Decision:
    if state.status != "created":
        return not_now(state)
    return emit(Cancelled()).cancel_timer("unpaid").reply(Reply("cancelled"))


@order.apply
def created(_: Order, event: Created) -> Order:
    return Order("created", event.customer, event.items, total(event.items))


@order.apply
def paid(state: Order, _: Paid) -> None:
    state.status = "paid"


@order.apply
def shipped(state: Order, _: Shipped) -> None:
    state.status = "shipped"


@order.apply
def cancelled(state: Order, _: Cancelled) -> None:
    state.status = "cancelled"


@order.query
def status(state: Order) -> Reply:
    return Reply(state.status or "new")


def not_now(state: Order) -> Decision:
    """Name the status in the code, so that a caller who repeats a command can tell whether the first one worked."""
    if not state.status:
        return reject("not_created", "the order does not exist; create it first")
    return reject(f"order_{state.status}", f"not allowed, because the order is {state.status}")


def total(items: list[Item]) -> int:
    return sum([item.qty * item.price_cents for item in items])
