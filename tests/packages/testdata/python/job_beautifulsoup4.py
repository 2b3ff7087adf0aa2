from bs4 import BeautifulSoup

soup = BeautifulSoup("<ul class=a><li><a href='/x?a=1&amp;b=2'>One</a><li><b>Twö</ul><p>end", "html.parser")
print([link["href"] for link in soup.select("ul.a > li a[href^='/']")], soup.get_text("|"))
print(soup.prettify())
