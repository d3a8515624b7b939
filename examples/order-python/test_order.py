from datetime import timedelta

import pytest

from order import Cancel, Cancelled, Create, Created, Item, Order, Paid, Pay, Reply, Ship, Shipped, order
from wasmactor import JSON, Named, accept
from wasmactor.testing import given

TEA = [Item(sku="tea", qty=2, price_cents=250)]


def test_creating_starts_the_wait_for_payment() -> None:
    outcome = given(order).query("status", Reply("new")).when(Create("ada", TEA))
    outcome.then(Created("ada", TEA)).replied(Reply("created"))
    outcome.caused(accept().start_timer("unpaid", timedelta(minutes=30), Cancel()))


def test_an_order_is_paid_and_shipped() -> None:
    actor = given(order, Created("ada", TEA))
    actor.when(Pay("p-1", 500)).then(Paid("p-1", 500)).replied(Reply("paid")).caused(accept().cancel_timer("unpaid"))
    actor.when(Ship("t-1")).then(Shipped("t-1")).replied(Reply("shipped")).caused(accept())
    actor.state(Order("shipped", "ada", TEA, 500))


def test_the_wire_names_are_those_of_every_language() -> None:
    body = JSON('{"customer":"ada","items":[{"sku":"tea","qty":2,"price_cents":250}]}')
    payment = JSON('{"payment_id":"p-1","amount_cents":500}')
    actor = given(order)
    actor.when(Named("create", body)).then(Named("created", body))
    actor.when(Named("pay", payment)).then(Named("paid", payment)).replied({"status": "paid"})


def test_only_an_unpaid_order_can_be_cancelled() -> None:
    given(order, Created("ada", TEA)).when(Cancel()).then(Cancelled()).when(Pay("p", 500)).rejected("order_cancelled")
    given(order, Created("ada", TEA), Paid("p", 500)).when(Cancel()).rejected("order_paid")


def test_steps_cannot_be_skipped_or_repeated() -> None:
    given(order).when(Pay("p-1", 0)).rejected("not_created")
    actor = given(order, Created("ada", TEA))
    actor.when(Create("bob", TEA)).rejected("order_created")
    actor.when(Ship("t-1")).rejected("order_created")
    actor.when(Pay("p-1", 499)).rejected("wrong_amount")


@pytest.mark.parametrize(
    ("items", "code"),
    [
        ([], "no_items"),
        ([Item("tea", 0, 1)], "invalid_item"),
        ([Item("tea", 1, -1)], "invalid_item"),
        ([Item("tea", 1, 2**63 - 1), Item("cup", 1, 1)], "total_overflow"),
    ],
)
def test_items_are_checked(items: list[Item], code: str) -> None:
    given(order).when(Create("ada", items)).rejected(code)
