import sys

from tqdm import tqdm
from tqdm.contrib.concurrent import process_map

print(sum(tqdm(range(100), file=sys.stdout, bar_format="{n}/{total} {bar:10}", mininterval=60)))
print(process_map(abs, [-1, -2, -3], max_workers=2))
