import tomlkit

document = tomlkit.parse('# settings\n[project]\nversion = "1.0"  # keep\nneeds = [\n  "a",\n]\n')
document["project"]["version"] = "1.1"
document["project"]["needs"].append("b")
print(tomlkit.dumps(document))
