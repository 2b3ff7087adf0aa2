import io

import requests


class Canned(requests.adapters.HTTPAdapter):
    def send(self, request, **options):
        response = requests.Response()
        response.status_code, response.request, response.raw = 200, request, io.BytesIO(request.body)
        return response


session = requests.Session()
session.mount("https://", Canned())
response = session.post("https://bücher.example/a", params={"q": "ä b"}, json={"n": [1]}, auth=("ann", "secret"))
print(response.json(), response.request.url, response.request.headers["Authorization"])
