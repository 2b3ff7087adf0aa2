"""Gives each loop of a function a single entrance.

wasm has no other kind, and compiled ARM code often has. LLVM would mend that itself, but so late
that every temporary value stays alive around the loop, and wazero then copies hundreds of them in
each round. So we put a gate before such a loop: a jump to the gate says where it is meant to go.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

# Blocks are known by their addresses, and gates by numbers below START.
Graph = Mapping[int, Collection[int]]
START = -1
# How many entrances are tried as a loop's head.
_TRIED = 6


def cycles(graph: Graph, nodes: set[int]) -> Iterator[set[int]]:
    """Yields the strongly connected parts among some nodes that hold a loop, after Tarjan."""
    order: dict[int, int] = {}
    lowest: dict[int, int] = {}
    pending: list[int] = []
    for root in sorted(nodes):
        path = [] if root in order else [(root, iter(graph[root]))]
        while path:
            node, successors = path[-1]
            if node not in order:
                order[node] = lowest[node] = len(order)
                pending.append(node)
            for successor in successors:
                if successor in nodes and successor not in order:
                    path.append((successor, iter(graph[successor])))
                    break
            else:
                path.pop()
                lowest[node] = min(lowest[n] for n in (node, *graph[node]) if n in lowest)
                if lowest[node] == order[node]:
                    part = set()
                    while node not in part:
                        part.add(pending[-1])
                        del lowest[pending.pop()]
                    if len(part) > 1 or node in graph[node]:
                        yield part


class Loops:
    """The loops of a graph, which is entered at START. Earlier favourites become heads first."""

    def __init__(self, graph: Graph, favourites: Collection[int] = ()) -> None:
        # Where the rounds of each loop begin, outer loops before their inner ones.
        self.heads: list[int] = []
        # The entrances behind each gate, with the head first.
        self.gates: dict[int, list[int]] = {}
        # The gate that a jump has to pass, by its origin and its target.
        self.detours: dict[tuple[int, int], int] = {}

        self._graph, self._origins = graph, defaultdict[int, set[int]](set)
        for origin, targets in graph.items():
            for target in targets:
                self._origins[target].add(origin)
        pending = list(cycles(graph, set(graph)))
        while pending:
            loop = pending.pop()
            entrances = sorted(node for node in loop if self._origins[node] - loop)
            liked = [node for node in favourites if node in entrances]
            head = liked[0] if liked else self._best_head(loop, entrances)
            self.heads.append(head)
            if len(entrances) > 1:
                self._add_gate(loop, [head, *(node for node in entrances if node != head)])
            pending += cycles(graph, loop - {head})

    def _best_head(self, loop: set[int], entrances: list[int]) -> int:
        """Returns the entrance that leaves the least to untangle."""
        return min(
            entrances[:_TRIED], key=lambda node: sum(map(len, cycles(self._graph, loop - {node})))
        )

    def _add_gate(self, loop: set[int], entrances: list[int]) -> None:
        gate = START - 1 - len(self.gates)
        self.gates[gate] = entrances
        for entrance in entrances:
            origins = self._origins[entrance]
            turned = set(origins) if entrance == entrances[0] else origins - loop
            self.detours |= {(origin, entrance): gate for origin in turned}
            self._origins[entrance] = origins - turned | {gate}
