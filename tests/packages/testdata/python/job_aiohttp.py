import aiohttp
from aiohttp import web
from aiohttp.test_utils import make_mocked_request
from yarl import URL

request = make_mocked_request("GET", "/search?q=caf%C3%A9&page=2", headers={"Range": "bytes=2-5"})
print(dict(request.query), request.http_range, web.json_response({"ok": True}).body)
print(URL("https://bücher.example/a b") / "c", aiohttp.ClientTimeout(total=3).total)
