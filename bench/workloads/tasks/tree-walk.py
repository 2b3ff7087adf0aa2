# Walks a source tree, adding up sizes and counting TODO marks in the Go files.
import os

files = size = marks = 0
for folder, _, names in os.walk("tree"):
    for name in names:
        path = os.path.join(folder, name)
        files += 1
        size += os.path.getsize(path)
        if name.endswith(".go"):
            with open(path) as file:
                marks += file.read().count("TODO")
print(files, size, marks)
