from datetime import timedelta

from order import Cancelled, Create, Created, Item, Pay, Reply, order
from wasmactor.testing import World

TEA = [Item(sku="tea", qty=2, price_cents=250)]


def test_an_unpaid_order_cancels_itself() -> None:
    with World(order) as world:
        world.ask("order/1", Create("ada", TEA)).replied(Reply("created"))
        world.advance(timedelta(minutes=29)).restart().query("order/1", "status", Reply("created"))
        world.advance(timedelta(minutes=1)).events("order/1", Created("ada", TEA), Cancelled())
        world.ask("order/1", Pay("p-1", 500)).rejected("order_cancelled")


def test_paying_ends_the_wait() -> None:
    with World(order) as world:
        world.ask("order/1", Create("ada", TEA))
        world.ask("order/1", Pay("p-1", 500)).replied(Reply("paid"))
        assert world.timers("order/1") == []
        assert world.advance(timedelta(hours=1)).dead_letters() == []
