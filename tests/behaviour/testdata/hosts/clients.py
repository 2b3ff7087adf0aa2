import asyncio, gzip, http.client, json, os, ssl, urllib.error, urllib.parse
from concurrent.futures import ThreadPoolExecutor
from urllib.request import Request, urlopen

site = os.environ["SITE"]
url = urllib.parse.urlsplit(site)
secure = url.scheme == "https"


def raised(kind, action):
    try:
        action()
    except kind as error:
        return error
    raise AssertionError(f"no {kind}")


with urlopen(Request(f"{site}/echo?a=%2F+b", "é".encode(), {"X-Tag": "t"})) as response:
    echo = json.load(response)
    assert (response.status, response.reason, response.headers.get_all("set-cookie")) == (200, "OK", ["a=1", "b=2"])
assert (echo["method"], echo["url"], echo["body"], echo["headers"]["x-tag"]) == ("POST", "/echo?a=%2F+b", "é", "t"), echo
assert echo["headers"]["host"] == url.netloc and echo["headers"]["user-agent"].startswith("Python-urllib")
assert raised(urllib.error.HTTPError, lambda: urlopen(f"{site}/status/404")).code == 404
assert urlopen(f"{site}/redirect/302?to=/orders").url == f"{site}/orders"
assert urlopen(f"{site}/bytes/3000000").read() == b"x" * 3000000
assert gzip.decompress(urlopen(f"{site}/encoded/gzip").read()) == b"packed " * 1000
raised(TimeoutError, lambda: urlopen(f"{site}/hang", timeout=0.05))
raised((ConnectionError, http.client.IncompleteRead), lambda: urlopen(f"{site}/cut").read())
refused = raised(urllib.error.URLError, lambda: urlopen(f"{url.scheme}://{os.environ['CLOSED']}"))
assert isinstance(refused.reason, ConnectionRefusedError), refused

with urlopen(f"{site}/download/down/2") as response:
    assert response.readline() == b"first\n"
    urlopen(f"{site}/meet/down/2").read()
    assert response.read() == b"second\n"


def parts():
    yield b"a"
    urlopen(f"{site}/meet/up/2").read()
    yield b"b" * 1000000


assert urlopen(f"{site}/upload/up/2", parts()).read() == b"1000001"

connection = (http.client.HTTPSConnection if secure else http.client.HTTPConnection)(url.netloc)
for method, path, status, size in [("HEAD", "/orders", 200, 0), ("DELETE", "/status/204", 204, 0), ("GET", "/bytes/9000", 200, 9000), ("PUT", "/bytes/0", 200, 0)]:
    connection.request(method, path)
    response = connection.getresponse()
    assert (response.status, len(response.read())) == (status, size) and connection.sock
if secure:
    certificate = connection.sock.getpeercert()
    assert ("IP Address", "127.0.0.1") in certificate["subjectAltName"] and certificate["subject"] == ((("organizationName", "Acme Co"),),)
    assert ssl.cert_time_to_seconds(certificate["notBefore"]) == 0 and connection.sock.version() == "TLSv1.3"
connection.close()

context = ssl.create_default_context() if secure else None
with ThreadPoolExecutor(8) as pool:
    assert set(pool.map(lambda _: urlopen(f"{site}/meet/threads/8", context=context).read(), range(8))) == {b"met"}


async def ask(path, body=b""):
    reader, writer = await asyncio.open_connection(url.hostname, url.port, ssl=context)
    writer.write(f"POST {path} HTTP/1.0\r\nHost: {url.netloc}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body)
    try:
        await writer.drain()
        return (await reader.read()).partition(b"\r\n\r\n")[2]
    finally:
        writer.close()


async def main():
    assert await asyncio.gather(*(ask("/meet/tasks/8") for _ in range(8))) == [b"met"] * 8
    assert await ask("/upload/alone/1", b"x" * 1000000) == b"1000000"
    try:
        await asyncio.wait_for(ask("/hang"), 0.05)
    except TimeoutError:
        print("ok")


asyncio.run(main())
