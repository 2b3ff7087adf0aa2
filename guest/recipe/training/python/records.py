"""Ordinary jobs on records: a weather service's readings, in several formats."""

import copy
import csv
import itertools
import json
import logging
import pickle
import random
import sqlite3
import statistics
import struct
from collections import defaultdict
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from operator import attrgetter, itemgetter
from typing import Any
from xml.etree import ElementTree


@dataclass(frozen=True, order=True)
class Reading:
    """What one station saw at one time."""

    station: str
    time: datetime
    degrees: float
    pressure: int
    remark: str


random.seed(1)
STATIONS = [f"{town}-{n:02d}" for town in ("Oslo", "Lima", "Perth", "Zürich") for n in range(40)]
REMARKS = ["clear", "light rain", "fog, then sun", 'a "dry" wind', ""]
READINGS = [
    Reading(
        random.choice(STATIONS),
        datetime(2020, 1, 1) + timedelta(minutes=7 * n),
        round(random.gauss(12, 8), 2),
        random.randint(95_000, 104_000),
        random.choice(REMARKS),
    )
    for n in range(6000)
]


def spreadsheets() -> None:
    """Writes a table, and sums it up in two ways."""
    with open("/tmp/readings.csv", "w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["station", "time", "degrees", "pressure", "remark"])
        for r in READINGS * 3:
            writer.writerow([r.station, r.time.isoformat(), r.degrees, r.pressure, r.remark])
    months: dict[tuple[str, str], list[float]] = defaultdict(list)
    with open("/tmp/readings.csv", newline="") as file:
        for row in csv.DictReader(file):
            months[row["station"], row["time"][:7]].append(float(row["degrees"]))
    with open("/tmp/readings.csv", newline="") as file:
        rows = [(int(row[3]), row[0]) for row in itertools.islice(csv.reader(file), 1, None)]
    for (station, month), values in sorted(months.items()):
        print(
            f"{station:12} {month} {sum(values) / len(values):7.2f} {statistics.median(values):.1f}"
        )
    print(max(rows), min(rows, key=itemgetter(1)), sorted(rows)[:3])


def documents() -> None:
    """Sends the readings through JSON, XML, pickle and a packed form."""
    items: list[dict[str, Any]] = [
        {**vars(r), "time": str(r.time), "tags": r.remark.split(), "id": n, "frost": r.degrees < 0}
        for n, r in enumerate(READINGS)
    ]
    for _ in range(3):
        items = json.loads(json.dumps({"items": items, "next": None}))["items"]
    lines = [json.dumps(item, sort_keys=True) for item in items]
    print(sum(datetime.fromisoformat(json.loads(line)["time"]).hour for line in lines))
    print(json.dumps(copy.deepcopy(items[:400]), indent=2), asdict(READINGS[0]))
    root = ElementTree.Element("readings")
    for item in pickle.loads(pickle.dumps(items))[:1500]:
        ElementTree.SubElement(root, "reading", id=str(item["id"])).text = repr(item["degrees"])
    print(sum(Decimal(e.text or 0) for e in ElementTree.fromstring(ElementTree.tostring(root))))
    packed = b"".join(struct.pack("<fI", r.degrees, r.pressure) for r in READINGS)
    print(sum(pressure for _, pressure in struct.iter_unpack("<fI", packed)))


def reports() -> None:
    """Groups, queries and logs."""
    logging.basicConfig(filename="/tmp/report.log", level=logging.INFO)
    for station, group in itertools.groupby(sorted(READINGS), attrgetter("station")):
        ordered = sorted(group, key=lambda r: r.degrees, reverse=True)
        for r in ordered[:5]:
            logging.info(
                "%s had %.1f on %s (%d Pa)", station, r.degrees, f"{r.time:%d %b}", r.pressure
            )
    database = sqlite3.connect(":memory:")
    database.execute("create table r (station, degrees, pressure)")
    database.executemany(
        "insert into r values (?, ?, ?)", ((r.station, r.degrees, r.pressure) for r in READINGS)
    )
    print(len({row[0]: row[1:] for row in database.execute("select * from r")}))
    database.close()


for job in (spreadsheets, documents, reports):
    job()
