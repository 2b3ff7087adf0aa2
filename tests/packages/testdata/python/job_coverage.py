import os
import sys

import coverage

with open("grades.py", "w") as file:
    file.write("def grade(n):\n    if n > 5:\n        return 'high'\n    return 'low'\n")
sys.path.insert(0, os.getcwd())
measure = coverage.Coverage(branch=True, include=["*/grades.py"])
with measure.collect():
    import grades

    grades.grade(9)
measure.report(show_missing=True)
