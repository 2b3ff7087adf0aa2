import attrs


@attrs.frozen(order=True)
class Part:
    name: str = attrs.field(validator=attrs.validators.min_len(2))
    count: int = attrs.field(default=1, converter=int)


print(sorted([Part("nut", "7"), attrs.evolve(Part("bolt"), count=3)]), attrs.asdict(Part("pin")))
try:
    Part("x")
except ValueError as error:
    print(error)
