package workload

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// modules is the size of each project that a tool works on. Every faultEvery-th has one fault.
const (
	modules    = 20
	faultEvery = 7
)

// In a module's text, NN stands for its number, PP for that of the one before, and FAULT for what may be wrong.
const (
	typedModule = `import { type Item as Earlier, Stock as EarlierStock } from './stockPP';

export interface Item {
  readonly id: number;
  name: string;
  price: number;
  tags?: string[];
}

export type Change =
  | { kind: 'added'; item: Item }
  | { kind: 'removed'; id: number }
  | { kind: 'edited'; id: number; fields: Partial<Omit<Item, 'id'>> };

export function groupBy<T, K extends keyof T>(rows: Iterable<T>, key: K): Map<T[K], T[]> {
  const groups = new Map<T[K], T[]>();
  for (const row of rows) groups.set(row[key], [...(groups.get(row[key]) ?? []), row]);
  return groups;
}

export class Stock {
  private readonly items = new Map<number, Item>();

  apply(change: Change): void {
    switch (change.kind) {
      case 'added':
        this.items.set(change.item.id, change.item);
        break;
      case 'removed':
        this.items.delete(change.id);
        break;
      default: {
        const item = this.items.get(change.id);
        if (item) this.items.set(item.id, { ...item, ...change.fields });
      }
    }
  }

  async total(keep: (item: Item) => Promise<boolean>): Promise<number> {
    const kept = await Promise.all([...this.items.values()].map(async (item) => ((await keep(item)) ? item.price : 0)));
    return kept.reduce((sum, price) => sum + price, NN);
  }
}

export function carry(items: Earlier[], to = new EarlierStock()): string[] {
  items.forEach((item) => to.apply({ kind: 'added', item: { ...item, price: FAULT } }));
  return [...groupBy(items, 'name')].map(([name, rows]) => name.padEnd(NN) + rows.length);
}
`
	lintedModule = `import { Stock as EarlierStock } from './stockPP.js';

export function groupBy(rows, key) {
  const groups = new Map();
  for (const row of rows) groups.set(row[key], [...(groups.get(row[key]) ?? []), row]);
  return groups;
}

export class Stock {
  #items = new Map();

  apply(change) {
    switch (change.kind) {
      case 'added':
        this.#items.set(change.item.id, change.item);
        break;
      case 'removed':
        this.#items.delete(change.id);
        break;
      default: {
        const item = this.#items.get(change.id);
        if (item && /^[a-z]+\d*$/i.test(item.name)) this.#items.set(item.id, { ...item, ...change.fields });
      }
    }
  }

  async total(keep) {
    const kept = await Promise.all([...this.#items.values()].map(async (item) => ((await keep(item)) ? item.price : 0)));
    return kept.reduce((sum, price) => sum + price, NN);
  }
}

export function carry(items, to = new EarlierStock()) {
  items.forEach((item) => to.apply({ kind: 'added', item: { ...item, price: FAULT } }));
  return [...groupBy(items, 'name')].map(([name, rows]) => name.padEnd(NN) + rows.length);
}
`
	testedModule = `import json

import pytest


def total(stock, quantities):
    return sum(stock[name] * count for name, count in quantities.items())


@pytest.fixture
def stock():
    return {"bolt": 3, "nut": 2}


@pytest.mark.parametrize("count", range(7))
def test_total(stock, count):
    assert total(stock, {"bolt": count, "nut": 1}) == 3 * count + 2


def test_unknown_item(stock):
    with pytest.raises(KeyError, match="screw"):
        total(stock, {"screw": 1})


def test_round_trip(stock):
    assert json.loads(json.dumps(stock)) == stock


def test_names(stock):
    assert sorted(stock) == FAULT
`
	testsInAModule = 10

	tsconfig = `{"compilerOptions": {"strict": true, "noEmit": true, "target": "es2022", "lib": ["es2022"], "module": "commonjs", "types": []}}` + "\n"
)

// project is a folder of like modules.
type project struct {
	folder, name, text string // name is a format
	right, wrong       string // for FAULT
	settings, setting  string // a file, if any, and its text
}

// writeProject writes what a tool works on, and returns what the tool's script must print.
func writeProject(dir, tool string) (want string, err error) {
	var p project
	var report func(name string, line int) string
	switch tool {
	case "tsc":
		p = project{"typed", "stock%02d.ts", typedModule, "item.price", "item.name", "tsconfig.json", tsconfig}
		report = func(name string, line int) string { return fmt.Sprintf("%s:%d TS2322\n", name, line) }
	case "eslint":
		p = project{folder: "linted", name: "stock%02d.js", text: lintedModule, right: "item.price", wrong: "price"}
		report = func(name string, line int) string { return fmt.Sprintf("%s:%d no-undef\n", name, line) }
	default:
		p = project{"tested", "test_stock%02d.py", testedModule, `["bolt", "nut"]`, `["nut", "bolt"]`, "pytest.ini", "[pytest]\n"}
		report = func(name string, _ int) string { return name + "::test_names failed\n" }
	}
	files, faults := map[string]string{}, 0
	if p.settings != "" {
		files[p.settings] = p.setting
	}
	before, _, _ := strings.Cut(p.text, "FAULT")
	for i := range modules {
		name, fault := fmt.Sprintf(p.name, i), p.right
		if i%faultEvery == faultEvery-1 {
			fault, faults = p.wrong, faults+1
			want += report(name, 1+strings.Count(before, "\n"))
		}
		files[name] = strings.NewReplacer("NN", fmt.Sprint(i), "PP", fmt.Sprintf("%02d", (i+modules-1)%modules), "FAULT", fault).Replace(p.text)
	}
	if tool == "pytest" {
		want += fmt.Sprintln(modules*testsInAModule-faults, "passed")
	}
	err = os.MkdirAll(filepath.Join(dir, p.folder), 0o755)
	for name, text := range files {
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, p.folder, name), []byte(text), 0o644)
		}
	}
	return want, err
}
