"""Test behaviours natively, with pytest or any other runner.

`given` tests one actor, and needs nothing else:

    given(counter, Added(by=2)).when(Add(by=3)).then(Added(by=3)).replied(Counter(value=5))

`World` tests several, over time, and needs wasmactord. In both, every value goes through the encoding that it
would in Wasm, and values are compared as JSON.
"""

from wasmactor.testing._scenario import Outcome, Scenario, given, given_state
from wasmactor.testing._world import Sent, World

__all__ = ["Outcome", "Scenario", "Sent", "World", "given", "given_state"]
