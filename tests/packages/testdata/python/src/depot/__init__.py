def total(prices):
    """Adds prices up.

    >>> total([1, 2])
    3
    """
    if any(price < 0 for price in prices):
        raise ValueError("a price is negative")
    return sum(prices)
