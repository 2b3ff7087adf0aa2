"""A broad tour of the pack, run inside the sandbox. It trains the translator, and tests it.

exercises.py train FILE      writes what the interpreter counted, for choose.py
exercises.py compare SEED N  does every Nth exercise translated and interpreted, and compares

An exercise is an expression, tried with every kind of data in its list. Many pairs make no sense,
and their errors count as results. The data is small, so that interpreting it takes a minute.
"""

import io
import json
import pickle
import sys
import warnings
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any

import _arm
import matplotlib.figure
import numpy as np
import openpyxl
import pandas as pd
import pydantic
import yaml
from _extension import training
from lxml import etree, html
from PIL import Image, ImageDraw, ImageFilter
from scipy import (
    cluster,
    fft,
    integrate,
    interpolate,
    linalg,
    ndimage,
    optimize,
    signal,
    sparse,
    spatial,
    special,
    stats,
)

SIZE = 24
COUNT = SIZE * SIZE

# a and b are vectors, m is a square matrix, k holds indexes and w truth values.
ARRAYS = """
a + b; a - b; a * b; a / b; a // b; a % b; a ** 2; a ** b; -a; abs(a); a + 1; 2 * a; a - 1; 1 - a
a / 3; 3 / a; a // 3; a % 3; a * 0.5; a < b; a <= b; a > b; a >= b; a == b; a != b; a > 3; a < 3
a == 3; a != 3; a >= 3; a <= 3; a & b; a | b; a ^ b; ~a; a << 1; a >> 1; m + m[0]; m * m.T; m - m.T
np.add(a, b, out=a.copy()); np.maximum(a, b); np.minimum(a, b); np.fmax(a, b); np.clip(a, 2, 9)
np.sqrt(a); np.exp(a); np.log(a); np.log10(a); np.log2(a); np.log1p(a); np.sin(a); np.cos(a)
np.tanh(a); np.arctan2(a, b); np.hypot(a, b); np.floor(a); np.ceil(a); np.round(a, 1); np.sign(a)
np.isnan(a); np.isfinite(a); np.isinf(a); np.isclose(a, b); np.logical_and(a, b); np.logical_not(a)
a.sum(); a.prod(); a.mean(); a.std(); a.min(); a.max(); a.argmin(); a.argmax(); a.any(); a.all()
m.sum(0); m.sum(1); m.mean(0); m.max(0); m.min(1); m.argmax(1); a.cumsum(); a.cumprod(); np.diff(a)
np.maximum.accumulate(a); np.add.reduceat(a, k[:40]); np.add.at(a.copy(), k, b); np.count_nonzero(a)
np.sort(a); np.argsort(a); np.sort(a, kind="stable"); np.argsort(a, kind="stable"); np.lexsort((a, b))
np.partition(a, 50); np.argpartition(a, 50); np.median(a); np.percentile(a, [10, 75]); np.nanmean(a)
np.unique(a, return_counts=True, return_inverse=True); np.searchsorted(np.sort(a), b); np.isin(a, b)
np.searchsorted(np.sort(a), b, "right"); np.histogram(a); np.bincount(k, a); np.digitize(a, [1, 5, 9])
a[k]; a[w]; m[k[:40] % SIZE]; m[k % SIZE, k % SIZE]; a.take(k); np.where(w, a, b); a.nonzero()
m.nonzero(); np.put(a.copy(), k, b); np.putmask(a.copy(), w, b); a.copy().__setitem__(w, 1)
a.copy().__setitem__(k, b); a[::-1].copy(); m.T.copy(); np.repeat(a, 2); np.tile(a, 2); np.roll(a, 3)
np.concatenate([m, m], 1); np.full(COUNT, a[0]); np.arange(COUNT, dtype=a.dtype); np.pad(m, 2)
a.astype("f8"); a.astype("f4"); a.astype("i8"); a.astype("i4"); a.astype("u1"); a.astype(bool)
a.astype(complex); a.astype(object); a[:99].astype(str); a.tolist(); np.array(a.tolist()); list(a)
np.array(a.tolist(), a.dtype); [x * x + x - x / 2 < x for x in a[:99]]; [a[i] for i in range(99)]
m @ m; m @ m.T; m @ m[0]; m[0] @ m; a @ b; np.dot(m, m); np.outer(m[0], m[1]); np.convolve(a, b[:9])
np.einsum("ij,jk->ik", m, m); np.einsum("ij,ij->i", m, m); np.interp(a, np.sort(b), b); np.cov(m)
np.gradient(a); np.linalg.norm(a); repr(m[:9]); np.packbits(a)
"""
ARRAY_TYPES = ("f8", "i8", "i4", "f4", "u1", "?", "c16")

# m is a square matrix, a a vector, and g a random generator.
MATHEMATICS = """
np.linalg.inv(m); np.linalg.solve(m, m[0]); np.linalg.det(m); np.linalg.qr(m); np.linalg.svd(m)
np.linalg.svd(m, compute_uv=False); np.linalg.eig(m[:30, :30]); np.linalg.eigh(m + m.T)
np.linalg.eigvalsh(m + m.T); np.linalg.cholesky(m @ m.T); np.linalg.lstsq(m[:, :30], m[0])
np.linalg.pinv(m[:, :9]); np.polyfit(a, a * a, 3); np.fft.fft(a[:1024]); np.fft.ifft(a[:900])
np.fft.irfft(np.fft.rfft(a[:1024])); np.fft.irfft(np.fft.rfft(a[:900])); np.fft.fft(a[:211])
np.fft.fft2(m); g.random(COUNT); g.normal(1, 2, COUNT); g.integers(0, 99, COUNT); g.uniform(1, 2, COUNT)
g.choice(a, COUNT); g.permutation(COUNT); g.exponential(2, COUNT); g.poisson(4, COUNT); g.gamma(2, 2, 99)
g.binomial(9, 0.3, COUNT); g.lognormal(size=COUNT); g.standard_normal(COUNT); np.random.rand(COUNT)
np.random.randn(COUNT); np.random.randint(0, 99, COUNT); np.random.normal(1, 2, COUNT)
np.random.uniform(1, 2, COUNT); np.random.choice(a, COUNT); np.random.permutation(COUNT)
[np.random.seed([i, 2]) for i in range(9)]; np.savetxt(io.StringIO(), m[:9])
np.loadtxt(io.StringIO("1.5 2 3e4\\n" * 300)); np.char.upper(a[:300].astype(str)); np.sort(a.astype("U6"))
"""

# s is a column; t is a table that has it as "s", beside "key", "number", "x" and "when".
TABLES = """
s.value_counts(); s.unique(); s.duplicated(); s.isin(s[:50]); s.sort_values(); s.rank(); s.isna()
s.factorize(); s.mode(); s.shift(); s.diff(); s.ffill(); s.fillna(s[0]); s.dropna(); s.cumsum()
s.cummax(); s.describe(); s.nlargest(9); s == s[0]; s < s[::-1].values; s + s; s.where(t.x > 0)
s.map(str); s.astype(str); s.astype("category"); s.astype(object).infer_objects(); s.tolist()
pd.Series(s.tolist()); s.replace(s[0], s[1]); s.reindex(range(9, COUNT + 9)); t.sort_values(["key", "s"])
t.groupby("s").x.sum(); t.groupby(["s", "number"]).size(); t.drop_duplicates(["s", "key"])
t.groupby("key").s.agg(["count", "first", "last", "nunique"]); t.groupby("key").s.agg(["min", "max"])
t.groupby("number").s.agg(["sum", "mean", "std", "median"]); t.groupby("key").s.cumsum()
t.groupby("key").s.rank(); t.groupby("key").s.shift(); t.groupby("key").s.quantile(0.3)
t.groupby("key").s.idxmax(); t.groupby("key").s.transform("max"); t.merge(t[:99], on="s")
t.merge(t[:99], on=["s", "key"], how="left"); t.merge(t[:99], on="s", how="outer")
t.set_index("s").sort_index().loc[s[0]]; pd.Index(s).union(pd.Index(s[:99])); pd.concat([t, t])
t.pivot_table("s", "key", "number", "first"); t[t.x > 0]; t.to_csv(); s.to_json(); repr(t)
pd.read_csv(io.StringIO(t.to_csv())); pd.read_json(io.StringIO(t[:200].to_json(orient="records")))
"""
TABLE_TYPES = ("float64", "int64", "int32", "str", "datetime64[ns]", "category", "bool")

# t is that table, x its numbers by time, d its times, and w its keys.
SERIES = """
x.rolling(9).agg(["sum", "mean", "std", "min", "max", "median"]); x.rolling("2D").mean(); x.pct_change()
x.ewm(span=9).mean(); x.expanding().mean(); x.rolling(9).corr(x * x); x.interpolate(); x.resample("D").sum()
x.resample("W").ohlc(); x.resample("ME").mean(); pd.cut(x, 9); pd.qcut(x, 4); t[["x", "number"]].corr()
t[["x", "number"]].corr("spearman"); d.dt.year; d.dt.month; d.dt.day; d.dt.hour; d.dt.dayofweek; d.dt.date
d.dt.day_name(); d.dt.floor("D"); d.dt.to_period("M").astype(str); d.dt.strftime("%d/%m/%Y"); d - d[0]
(d - d[0]).dt.days; d + pd.DateOffset(months=1); d.dt.tz_localize("UTC").dt.tz_convert("Europe/Paris").dt.hour
pd.to_datetime(d.astype(str)); pd.to_datetime(d.dt.strftime("%d/%m/%Y"), format="%d/%m/%Y"); list(d)
d.values.astype("M8[D]"); pd.bdate_range("2020", periods=99); pd.to_numeric(t.x.astype(str)); w.str.upper()
w.str.contains("1"); w.str.len(); w.str.split("y", expand=True); w.str.replace("k", "c"); w.str[:2]
w.str.extract(r"(\\d+)"); pd.get_dummies(w); pd.crosstab(w, t.number); t.melt("key"); t.to_dict("records")
pd.DataFrame(t.to_dict("records")); list(t.itertuples(name=None)); t[:99].apply(lambda row: row.x, axis=1)
t.groupby("key").x.apply(len); t.groupby(["key", "number"]).x.mean().unstack().stack(); t.x.apply(abs)
pd.merge_asof(t, t, on="when"); t.set_index(["key", "number"]).sort_index(); t.query("x > 0")
[t.loc[i, "x"] + t.iloc[i].number for i in range(50)]; t.x.astype("Float64").sum(); w.astype("string").isna()
"""

# t is that table and m a matrix; p is a picture.
DOCUMENTS = """
chart(lambda on: (on.plot(t.when, t.x, "--o", label="x"), on.legend(), on.grid(), on.set_title("Title")))
chart(lambda on: (on.scatter(t.x, t.number, c=t.x, alpha=0.5), on.hist(t.x), on.fill_between([0, 1], 3)))
chart(lambda on: (on.figure.colorbar(on.imshow(m)), on.contour(m))); chart(lambda on: on.pie([1, 2, 3]), "svg")
chart(lambda on: (on.bar(["a", "b"], [1, 2]), on.pcolormesh(m), on.figure.tight_layout()))
picture(p, "PNG"); picture(p, "JPEG"); picture(p.convert("L"), "JPEG"); picture(p, "GIF"); p.rotate(30)
p.resize((99, 50), Image.LANCZOS); p.convert("L").resize((40, 40)); p.filter(ImageFilter.GaussianBlur(2))
p.filter(ImageFilter.SHARPEN); p.convert("RGBA").split(); p.histogram(); p.transpose(Image.ROTATE_90)
ImageDraw.Draw(p.copy()).ellipse((1, 1, 60, 60), "red"); np.asarray(p); workbook(t[:60])
etree.tostring(etree.fromstring(t[:200].to_xml().encode())); etree.fromstring(t[:200].to_xml().encode()).xpath("//row[x>0]/key/text()")
[cell.text for cell in html.fromstring(t[:99].to_html()).iter("td")]
yaml.load(yaml.dump(t[["key", "x"]][:99].to_dict("records"), Dumper=yaml.CSafeDumper), yaml.CSafeLoader)
"""

# For scipy: m is a square matrix, a and b are vectors, p holds points, and s is a sparse matrix.
SCIENCE = """
stats.ttest_ind(a, b); stats.mannwhitneyu(a, b); stats.pearsonr(a, b); stats.spearmanr(a, b)
stats.kendalltau(a, b); stats.linregress(a, b); stats.shapiro(a); stats.gaussian_kde(a[:99])(b[:30])
stats.norm.cdf(a); stats.norm.ppf(special.expit(a)); stats.t.cdf(a, 9); stats.chi2.sf(a * a, 3)
stats.beta.cdf(special.expit(a[:99]), 2, 3); stats.binom.pmf(range(99), 99, 0.3); special.gammaln(a)
special.erf(a); special.gamma(a); special.xlogy(a, b); special.jv(1, a[:99]); special.digamma(a)
linalg.lu(m); linalg.solve(m, m); linalg.expm(m); linalg.eigh(m + m.T); linalg.lstsq(m, m[0])
linalg.cho_solve(linalg.cho_factor(m @ m.T), m); linalg.solve_banded((1, 1), [a, b + 9, a], b)
optimize.minimize(optimize.rosen, a[:4], method="L-BFGS-B").x; optimize.brentq(np.cos, 0, 2)
optimize.curve_fit(lambda x, u, v: u * np.exp(v * x), a, np.exp(a / 2)); optimize.linear_sum_assignment(m)
optimize.linprog(-abs(m[0]), abs(m), abs(m[1])).x; integrate.quad(np.cos, 0, 99)
integrate.odeint(lambda y, t: -y, a[:9], range(9)); interpolate.CubicSpline(np.sort(a), b)(b)
interpolate.make_interp_spline(np.sort(a), b)(b); interpolate.splev(b, interpolate.splrep(np.sort(a), b))
signal.lfilter([1, 2, 1], [4, 1], a); signal.sosfilt(signal.butter(4, 0.2, output="sos"), a)
signal.find_peaks(a, prominence=1); signal.convolve2d(m, m[:3, :3]); signal.medfilt(a, 5); fft.dct(a)
fft.ifft(fft.fft(a)); fft.irfft(fft.rfft(a[:500])); ndimage.gaussian_filter(m, 2); ndimage.label(m > 0)
ndimage.median_filter(m, 3); ndimage.uniform_filter(m); ndimage.zoom(m, 2); ndimage.binary_erosion(m > 0)
spatial.KDTree(p).query(p, 3); spatial.distance.cdist(p, p[:30]); spatial.distance.pdist(m, "cosine")
spatial.Delaunay(p).simplices; cluster.hierarchy.linkage(p[:99], "ward"); cluster.vq.vq(p, p[:9])
(s @ s).toarray(); s @ m; s @ m[0]; (s + s.T).toarray(); s.multiply(s).tocoo().tocsr().data; s[::2].sum(0)
sparse.linalg.spsolve(s + 9 * sparse.eye(SIZE), m[0]); sparse.csgraph.dijkstra(abs(s))
"""

# For pydantic: r is a list of records.
MODELS = """
[Record(**record).model_dump() for record in r]; RECORDS.dump_json(RECORDS.validate_python(r))
RECORDS.dump_python(RECORDS.validate_json(json.dumps(r)), mode="json")
"""

Names = dict[str, Any]


class Record(pydantic.BaseModel):  # type: ignore[misc]
    key: str
    number: int = pydantic.Field(ge=0)
    x: float | None
    when: datetime
    tags: list[str] = pydantic.Field(default_factory=list)


RECORDS = pydantic.TypeAdapter(list[Record])


def chart(draw: Callable[[Any], object], kind: str = "png") -> bytes:
    figure, file = matplotlib.figure.Figure(figsize=(3, 2)), io.BytesIO()
    draw(figure.subplots())
    figure.savefig(file, format=kind, metadata={"Date": None} if kind == "svg" else None)
    return file.getvalue()


def picture(image: Any, kind: str) -> object:
    file = io.BytesIO()
    image.save(file, kind)
    return Image.open(file).tobytes()


def workbook(table: Any) -> object:
    file = io.BytesIO()
    table.to_excel(file)
    return list(openpyxl.load_workbook(file).active.values)


def situations(seed: int) -> Iterator[tuple[str, Names]]:
    """Yields lists of exercises, each with the data to try it on."""
    g = np.random.default_rng(seed)
    k, w = g.integers(0, COUNT, COUNT), g.random(COUNT) < 0.5
    for kind in ARRAY_TYPES:
        a, b = (g.normal(6, 9, (2, COUNT)) * (g.random(COUNT) < 0.9)).astype(kind)
        yield ARRAYS, {"a": a, "b": b, "m": a.reshape(SIZE, SIZE), "k": k.astype(int), "w": w}
    yield MATHEMATICS, {"m": g.normal(size=(70, 70)), "a": g.normal(size=1024)}

    when = pd.Series(pd.date_range("2024-01-01", periods=COUNT, freq="437min"))
    keys = pd.Series([f"key{number}" for number in k % 23])
    t = pd.DataFrame({"key": keys, "number": k % 7, "x": g.normal(size=COUNT), "when": when})
    for kind in TABLE_TYPES:
        s = pd.Series(g.integers(0, 300, COUNT) * 86_400).astype(kind)
        s = s.mask(k < 30) if kind == "float64" else s
        yield TABLES, {"s": s, "t": t.assign(s=s)}
    yield SERIES, {"t": t, "x": t.set_index("when").x.mask(k < 30), "d": when, "w": keys}
    pixels = g.integers(0, 40, (80, 80, 3)).cumsum(0).astype("u1")
    yield DOCUMENTS, {"t": t, "m": g.normal(size=(SIZE, SIZE)), "p": Image.fromarray(pixels)}
    yield MODELS, {"r": t[:99].astype({"when": str}).to_dict("records")}

    m, (a, b) = g.normal(size=(SIZE, SIZE)), g.normal(size=(2, COUNT))
    points, thin = np.stack([a, b], 1)[:200], sparse.csr_array(m * (m > 0.5))
    yield SCIENCE, {"m": m, "a": a, "b": b, "p": points, "s": thin}


def exercises(seed: int) -> list[tuple[str, Names]]:
    return [
        (expression.strip(), names)
        for listed, names in situations(seed)
        for expression in listed.strip().replace("\n", ";").split(";")
    ]


def perform(expression: str, names: Names, seed: int) -> object:
    """Returns an exercise's value or error, and its warnings."""
    np.random.seed(seed)
    with warnings.catch_warnings(record=True, action="always", category=RuntimeWarning) as caught:
        try:
            value = eval(expression, globals() | names | {"g": np.random.default_rng(seed)})
        except (TypeError, ValueError, KeyError, NotImplementedError) as error:
            value = type(error)
    return value, [str(w.message) for w in caught if w.category is RuntimeWarning]


def fingerprint(value: object) -> bytes:
    """Returns every bit of a value, whichever of its parts are shared."""
    file = io.BytesIO()
    pickler = pickle.Pickler(file)
    pickler.fast = True
    pickler.dump(value)
    return file.getvalue()


def train(path: str) -> None:
    listed = exercises(0)
    training.start()
    for expression, names in listed:
        perform(expression, names, 0)
    training.save(path)


def compare(seed: int, step: int) -> None:
    listed = exercises(seed)[seed % step :: step]
    for expression, names in listed:
        outcomes = set()
        for translated in (True, False):
            _arm.translate(translated)
            outcomes.add(fingerprint(perform(expression, names, seed)))
        if len(outcomes) > 1:
            kinds = {name: str(getattr(value, "dtype", "")) for name, value in names.items()}
            print("differs:", expression, kinds)
    print("compared", len(listed))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    matplotlib.rcParams["svg.hashsalt"] = "fixed"
    if sys.argv[1] == "compare":
        compare(*map(int, sys.argv[2:]))
    else:
        train(sys.argv[2])
