from marshmallow import Schema, fields, validate


class Order(Schema):
    email = fields.Email(required=True)
    placed = fields.DateTime()
    counts = fields.List(fields.Int(validate=validate.Range(min=1)))


print(Order().load({"email": "a@example.org", "placed": "2040-01-02T03:04:05Z", "counts": ["2"]}))
print(Order().validate({"email": "a", "counts": [1, 0]}))
