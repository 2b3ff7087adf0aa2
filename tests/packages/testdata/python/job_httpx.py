import httpx

transport = httpx.MockTransport(lambda request: httpx.Response(200, json={"url": str(request.url), "body": request.content.decode()}))
with httpx.Client(transport=transport, base_url="https://api.example.org/v1/") as client:
    print(client.post("orders", params={"q": "ä b"}, data={"n": 1}).raise_for_status().json())
print(httpx.Client().timeout)
