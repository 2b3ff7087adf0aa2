package science

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ijfw/ijfw-wasm/policy"
)

// Each case is one random instruction on random registers, flags and memory. All are put in one
// ARM function, which qemu-arm and our interpreter both run on the same block of states.
//
// A state is r0 to r11, a word from which the flags are made, and the memory that r11 points into.
// It has the same form afterwards, with r11 as an offset.
const (
	stateRegisters = 12
	stateWords     = 64
	memoryMiddle   = 38 * 4
	base           = 11 // the register that loads and stores go through
	index          = 10 // a small number, for offsets
)

type generator struct{ *rand.Rand }

func (g generator) bits(n int) uint32 { return g.Uint32() >> (32 - n) }

// value favours the edges, where flags and shifts go wrong.
func (g generator) value() uint32 {
	edges := []uint32{0, 1, 31, 32, 33, 255, 256, 0x7fff, 0x8000, 0x7fffffff, 0x80000000, 0xffffffff}
	if g.bits(1) == 0 {
		return edges[g.IntN(len(edges))]
	}
	return g.Uint32()
}

// instruction returns one whose result the architecture defines.
func (g generator) instruction() uint32 {
	p := g.Perm(index)
	d, n, s, m := uint32(p[0])<<12, uint32(p[1])<<16, uint32(p[2])<<8, uint32(p[3])
	anyD, anyN := g.Uint32N(index)<<12, g.Uint32N(index)<<16
	opcode, sets := g.bits(4), g.bits(1)
	compute := opcode<<21 | sets<<20 | anyN | anyD
	if opcode>>2 == 2 { // a comparison
		compute = opcode<<21 | 1<<20 | anyN
	} else if opcode == 13 || opcode == 15 { // a move
		compute &^= 15 << 16
	}
	// Before or after, up or down, and with or without writing back.
	addressing := []uint32{1 << 24, 1<<24 | 1<<21, 0}[g.IntN(3)] | g.bits(1)<<23 | base<<16
	halves := []uint32{0x80 | g.bits(2)<<5 | d, 0x200080 | g.bits(1)<<6 | d, 0x2000a0 | g.bits(1)<<6, 0x400080 | g.bits(2)<<5 | d, 0x600080 | g.bits(2)<<5}
	other := []uint32{0xb0 | d, 0x1000b0 | d, 0x1000d0 | d, 0x1000f0 | d, 0xd0 | d&^0x1000, 0xf0 | d&^0x1000}[g.IntN(6)]
	forms := []uint32{
		compute | 1<<25 | g.bits(12),
		compute | g.bits(7)<<5 | m,
		compute | g.bits(2)<<5 | m, // the special meanings of a shift by 0
		compute | s | g.bits(2)<<5 | 1<<4 | m,
		0x90 | sets<<20 | n | s | m,                           // MUL
		0x200090 | sets<<20 | n | d | s | m,                   // MLA
		0x800090 | g.bits(3)<<20 | n | d | s | m,              // the long multiplications
		1<<24 | halves[g.IntN(5)] | n | s | m,                 // those of halfwords
		0x016f0f10 | d | m,                                    // CLZ
		2<<25 | addressing | sets<<20 | d | g.bits(4)<<2,      // LDR and STR
		2<<25 | addressing | 1<<22 | sets<<20 | d | g.bits(6), // LDRB and STRB
		3<<25 | addressing | g.bits(1)<<22 | sets<<20 | d | g.bits(1)<<7 | index,
		addressing | other | 1<<22 | g.bits(2)<<8 | g.bits(1)<<3, // halfwords and pairs
		addressing | other | index,
		4<<25 | g.bits(2)<<23 | g.bits(2)<<20 | base<<16 | g.bits(index) | 1<<m, // LDM and STM
		0x0a000000, // B, over the next instruction
	}
	condition := uint32(14)
	if g.bits(1) == 0 {
		condition = g.Uint32N(15)
	}
	return condition<<28 | forms[g.IntN(len(forms))]
}

// program returns a function that takes the address of the states, and those.
func program(seed uint64, cases int) (code, states, tried []uint32) {
	g := generator{rand.New(rand.NewPCG(seed, 0))}
	code = []uint32{0xe92d4ff0, 0xe1a0c000} // push {r4-r11, lr}; mov r12, r0
	for range cases {
		state := make([]uint32, stateWords)
		for i := range state {
			state[i] = g.value()
		}
		state[index], state[base] = 8*g.bits(2), memoryMiddle
		instruction := g.instruction()
		states, tried = append(states, state...), append(tried, instruction)
		code = append(code,
			0xe89c0fff, 0xe08bb00c, // ldm r12, {r0-r11}; add r11, r11, r12
			0xe59ce030, 0xe15e0000, // ldr lr, [r12, #48]; cmp lr, r0
			instruction, 0xe2200001, // eor r0, r0, #1
			0xe3a0e000, 0x438ee008, 0x038ee004, 0x238ee002, 0x638ee001, // lr = the flags NZCV
			0xe04bb00c, 0xe88c4fff, // sub r11, r11, r12; stm r12, {r0-r11, lr}
			0xe28ccc01, // add r12, r12, #256
		)
	}
	return append(code, 0xe8bd8ff0), states, tried // pop {r4-r11, pc}
}

func littleEndian(words ...uint32) (data []byte) {
	for _, word := range words {
		data = binary.LittleEndian.AppendUint32(data, word)
	}
	return data
}

// executable wraps the function in a program for Linux that prints the states afterwards.
func executable(code, states []uint32) []byte {
	const address, headers, statesAt = 0x10000, 84, 256
	size := uint32(4 * len(states))
	start := []uint32{
		0xe59f0024, 0xe59f1024, 0xe12fff31, // ldr r0, states; ldr r1, code; blx r1
		0xe3a00001, 0xe59f1014, 0xe59f2018, 0xe3a07004, 0xef000000, // write(1, states, size)
		0xe3a00000, 0xe3a07001, 0xef000000, // exit(0)
		address + statesAt, address + statesAt + size + 4096, size,
	}
	total := statesAt + size + 4096 + uint32(4*len(code))
	file := littleEndian(0x464c457f, 0x010101, 0, 0, 40<<16|2, 1, address+headers, 52, 0, 0x05000200, 32<<16|52, 1, 0)
	file = append(file, littleEndian(1, 0, address, address, total, total, 7, 4096)...)
	file = append(file, littleEndian(start...)...)
	file = append(file, make([]byte, statesAt-len(file))...)
	file = append(append(file, littleEndian(states...)...), make([]byte, 4096)...)
	return append(file, littleEndian(code...)...)
}

// interpret is the script that does the same in the sandbox. Naming yaml gets it the pack's interpreter.
const interpret = `import _arm
if False: import yaml
def place(text):
    address, memory = _arm.allocate(len(text) // 2)
    memory[:] = bytes.fromhex(text)
    return address, memory
(code, _), (states, memory) = place("%x"), place("%x")
_arm.call(code, states)
print(memory.hex(), end="")`

func TestTheInterpreterAgreesWithQEMU(t *testing.T) {
	needPack(t)
	qemu, err := exec.LookPath("qemu-arm")
	if err != nil {
		t.Skip("needs qemu-arm, from Debian's qemu-user")
	}
	const cases, size = 1500, 4 * stateWords
	for seed := range uint64(20) {
		code, states, tried := program(seed, cases)
		file := filepath.Join(t.TempDir(), "program")
		must(t, os.WriteFile(file, executable(code, states), 0o755))
		want, err := exec.CommandContext(t.Context(), qemu, "-cpu", "arm926", file).Output()
		must(t, err)
		res := run(t, fmt.Sprintf(interpret, littleEndian(code...), littleEndian(states...)), policy.Policy{MaxOutput: policy.MiB})
		got, err := hex.DecodeString(res.Stdout)
		if err != nil || len(got) != cases*size || len(want) != len(got) {
			t.Fatalf("seed %d: qemu gave %d bytes, and we %s", seed, len(want), describe(res))
		}
		for i, instruction := range tried {
			if got, want := got[i*size:][:size], want[i*size:][:size]; !bytes.Equal(got, want) {
				t.Fatalf("seed %d: %08x on %08x\n got %x\nwant %x", seed, instruction, states[i*stateWords:][:stateRegisters+1], got, want)
			}
		}
	}
}

func TestWhatIsNotSupportedStopsWithItsName(t *testing.T) {
	needPack(t)
	const mov, vadd, back = 0xe3a00000, 0xee300b00, 0xe12fff1e
	wantOutput(t, fmt.Sprintf(interpret, littleEndian(mov, back), "!"), policy.Policy{}, "21")
	for script, want := range map[string]string{
		fmt.Sprintf(interpret, littleEndian(vadd, back), "!"):  "the ARM instruction ee300b00 is not supported",
		"import _arm, yaml; _arm.call(_arm.missing('socket'))": "the function socket is not supported",
	} {
		if res := run(t, script, policy.Policy{}); res.ExitCode != 70 || res.Stdout != "" || !strings.Contains(res.Stderr, want) {
			t.Errorf("got %s\nwant %s", describe(res), want)
		}
	}
}

func TestTranslatedCodeAgreesWithTheInterpreter(t *testing.T) {
	needPack(t)
	script, err := os.ReadFile("../../science/recipe/exercises.py")
	must(t, err)
	// "compare 1 1" as the script's arguments does every exercise, which takes a minute.
	res := run(t, "import sys; sys.argv[1:] = 'compare', '7', '41'\n"+string(script), policy.Policy{Timeout: policy.DefaultMaxTimeout, Fuel: 1 << 40})
	var compared int
	if _, err := fmt.Sscanf(res.Stdout, "compared %d\n", &compared); err != nil || compared < 30 {
		t.Error(describe(res))
	}
}
