# Regular expressions: matching with groups, finding all, and replacing.
import re


def main():
    levels = ["INFO", "WARN", "ERROR", "DEBUG"]
    lines = [
        f"2025-03-{i % 19 + 10} {levels[i % 4]} user{i % 97}@example.org from 10.{i % 251}.{i % 13}.7 took {i * 37 % 900}ms"
        for i in range(4000)
    ]
    text = "\n".join(lines)
    entry = re.compile(r"^(\d{4})-(\d\d)-(\d\d) (WARN|ERROR) .* took (\d+)ms$")
    total = 0
    for _ in range(3):
        for line in lines:
            found = entry.match(line)
            if found:
                total += int(found.group(3)) + int(found.group(5))
        total += len(re.findall(r"[\w.]+@[\w.]+\.[a-z]{2,}", text))
        total += len(re.sub(r"\b\d{1,3}(?:\.\d{1,3}){3}\b", "ADDRESS", text))
        total += len(re.split(r"\s+", text))
    print(total)


main()
