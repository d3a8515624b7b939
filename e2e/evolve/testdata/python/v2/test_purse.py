import pytest
from purse import PaidV1, Pay, Purse, PurseV1, purse

from wasmactor.testing import World, given, given_state


def test_what_the_first_version_stored_is_read() -> None:
    given(purse, PaidV1(euros="5")).state(Purse(cents=500))
    given_state(purse, "1", PurseV1(euros=5)).state(Purse(cents=500, migrated=True))


def test_an_exported_history_is_replayed() -> None:
    with World(purse) as world:
        ada = world.import_history("../../ada.jsonl")
        world.state(ada, Purse(cents=500), seq=1)
        world.ask(ada, Pay(cents=25)).replied({})
        world.state(ada, Purse(725, ["old"])).state(ada, Purse(700, ["old"]), seq=3)
        with pytest.raises(AssertionError, match="already has events"):
            world.import_history("../../ada.jsonl")


def test_a_trimmed_history_starts_from_the_snapshot_that_the_first_version_wrote_in_wasm() -> None:
    with World(purse) as world:
        world.state(world.import_history("trimmed.jsonl"), Purse(700, ["old"], migrated=True))
