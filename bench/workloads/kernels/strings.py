# Strings: formatting, joining, splitting, searching, slicing and case.
def main():
    names = ["alpha", "Bravo", "charlie", "Delta", "echo", "Foxtrot", "golf"]
    total = 0
    for _ in range(8):
        lines = [f"  {i},{names[i % 7]} {names[i % 5]},/src/{names[i % 3]}/f{i}.txt " for i in range(8000)]
        text = "\n".join(lines)
        for line in text.split("\n"):
            number, title, path = line.strip().split(",")
            label = title.upper().replace(" ", "_") + ":" + number.zfill(6)
            if path.endswith("7.txt") or title.lower().startswith("delta"):
                total += path.find("/f") + len(label[2:-2])
        for char in text[:60000]:
            if char in "aeiou":
                total += ord(char)
    print(total)


main()
