from flask import Flask, render_template_string, request, session

app = Flask(__name__)
app.secret_key = "for this job"


@app.post("/orders/<int:number>")
def order(number):
    session["seen"] = session.get("seen", 0) + 1
    return {"text": render_template_string("{{ name }}", **request.json), "number": number, "seen": session["seen"]}, 201


client = app.test_client()
for url in ("/orders/7", "/orders/8", "/orders/x"):
    response = client.post(url, json={"name": "<Ann>"})
    print(response.status, response.get_json(silent=True))
