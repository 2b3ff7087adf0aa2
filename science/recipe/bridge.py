"""bridge.py LINKED OUTPUT: lets every function pointer in a module point to ARM code as well.

For each signature this adds two functions. The packer stands in for an ARM function: it lays its
parameters out as a row of words and calls arm_enter. The unpacker calls a wasm function with
arguments from such a row. Each indirect call then chooses between its target and the packer.
guest/arm/calls.c is the other half.
"""

import struct
import sys
from pathlib import Path

import wasm
from wasm import F32, F64, I32, I64, Reader, Signature, signed, unsigned

FIRST_ADDRESS = 0x10000
# Offsets in the structure `bridge`.
TARGET, ARGUMENTS, UNPACKERS = 0, 8, 256

WORDS = {I32: 1, F32: 1, I64: 2, F64: 2}
LOAD = {I32: 0x28, I64: 0x29, F32: 0x2A, F64: 0x2B}
STORE = {I32: 0x36, I64: 0x37, F32: 0x38, F64: 0x39}
# A result travels as the 64 bits of r0 and r1.
TO_BITS = {I32: b"\xad", I64: b"", F32: b"\xbc\xad", F64: b"\xbd"}
FROM_BITS = {I32: b"\xa7", I64: b"", F32: b"\xa7\xbe", F64: b"\xbf"}


def get(local: int) -> bytes:
    return bytes([wasm.LOCAL_GET]) + unsigned(local)


def constant(value: int) -> bytes:
    return bytes([wasm.I32_CONST]) + signed(value)


def access(opcode: int, offset: int) -> bytes:
    return bytes([opcode, 2]) + unsigned(offset)


def call_indirect(kind: int) -> bytes:
    return bytes([wasm.CALL_INDIRECT]) + unsigned(kind) + b"\0"


def places(parameters: bytes) -> tuple[list[int], int]:
    """Returns each parameter's offset in the row, and the row's length in words."""
    offsets, count = [], 0
    for kind in parameters:
        count += count % WORDS[kind]
        offsets.append(4 * count)
        count += WORDS[kind]
    if ARGUMENTS + 4 * count > UNPACKERS:
        raise ValueError(f"{count} words of arguments do not fit")
    return offsets, count


def packer(signature: Signature, bridge: int, enter: int) -> bytes:
    offsets, count = places(signature.parameters)
    code = b""
    for local, (kind, offset) in enumerate(zip(signature.parameters, offsets, strict=True)):
        code += constant(0) + get(local) + access(STORE[kind], bridge + ARGUMENTS + offset)
    code += constant(count) + bytes([wasm.CALL]) + unsigned(enter)
    return code + (FROM_BITS[signature.results[0]] if signature.results else bytes([wasm.DROP]))


def unpacker(signature: Signature, kind: int) -> bytes:
    row = zip(signature.parameters, places(signature.parameters)[0], strict=True)
    code = b"".join(get(1) + access(LOAD[parameter], offset) for parameter, offset in row)
    code += get(0) + call_indirect(kind)
    zero = bytes([wasm.I64_CONST, 0])
    return code + (TO_BITS[signature.results[0]] if signature.results else zero)


def redirect(body: bytes, parameters: int, bridge: int, packers: list[int]) -> bytes:
    """Makes each indirect call store its target, and go to the packer if that is an address."""
    reader = Reader(body)
    groups = [(reader.number(), reader.byte()) for _ in reader.items()]
    target = parameters + sum(count for count, _ in groups)
    code, parts, copied = reader.rest(), [], 0
    for start, end, kind in wasm.indirect_calls(code):
        parts += [
            code[copied:start],
            bytes([wasm.LOCAL_SET]) + unsigned(target),
            constant(0) + get(target) + access(STORE[I32], bridge + TARGET),
            get(target) + constant(packers[kind]),
            get(target) + constant(FIRST_ADDRESS) + bytes([wasm.I32_LT_U, wasm.SELECT]),
            call_indirect(kind),
        ]
        copied = end
    if not parts:
        return body
    declared = [unsigned(count) + bytes([kind]) for count, kind in [*groups, (1, I32)]]
    return b"".join([wasm.vector(declared), *parts, code[copied:]])


def add_bridges(module: wasm.Module) -> None:
    enter = module.exports.pop(b"arm_enter")[1]
    # This function has no locals, and is one constant.
    locate = module.bodies[module.exports.pop(b"arm_bridge")[1] - module.imported]
    bridge = Reader(locate, 2).number()
    signatures, own, table = module.types.copy(), len(module.bodies), module.table[1:]

    unpacking = module.type_of(Signature(bytes([I32, I32]), bytes([I64])))
    packers, unpackers = [], []
    for kind, signature in enumerate(signatures):
        packers.append(module.add_to_table(kind, packer(signature, bridge, enter)))
        unpackers.append(module.add_to_table(unpacking, unpacker(signature, kind)))
    if len(module.table) > FIRST_ADDRESS:
        raise ValueError(f"a table of {len(module.table)} functions is too large")
    chosen = [unpackers[module.function_types[function]] for function in table]
    module.add_data(bridge + UNPACKERS, struct.pack(f"<2x{len(chosen)}H", *chosen))

    for index in range(own):
        parameters = module.types[module.function_types[module.imported + index]].parameters
        module.bodies[index] = redirect(module.bodies[index], len(parameters), bridge, packers)


def main(linked: str, output: str) -> None:
    module = wasm.Module(Path(linked).read_bytes())
    add_bridges(module)
    Path(output).write_bytes(module.encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
