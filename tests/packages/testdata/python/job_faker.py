from faker import Faker

for locale in ("en_US", "de_DE"):
    fake = Faker(locale)
    fake.seed_instance(4)
    print([(fake.name(), fake.city(), fake.ipv4(), fake.uuid4(), fake.random_number(15)) for _ in range(3)])
