import yaml

data = yaml.safe_load("base: &base {size: 0x1_0000_0000, when: 2040-01-02}\nitems:\n  - <<: *base\n    note: |\n      größe\n")
print(data, yaml.safe_dump(data, allow_unicode=True))
