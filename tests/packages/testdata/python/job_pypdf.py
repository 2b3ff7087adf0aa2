from pypdf import PdfReader, PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject

writer = PdfWriter()
page = writer.add_blank_page(200, 100)
font = DictionaryObject({NameObject("/Subtype"): NameObject("/Type1"), NameObject("/BaseFont"): NameObject("/Helvetica")})
page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): DictionaryObject({NameObject("/F1"): font})})
content = ContentStream(None, writer)
content.set_data(b"BT /F1 12 Tf 10 50 Td (Invoice 2291) Tj ET")
page.replace_contents(content)
page.compress_content_streams()
writer.add_metadata({"/Title": "Größe"})
writer.encrypt("secret", algorithm="RC4-128")
writer.write("invoice.pdf")

reader = PdfReader("invoice.pdf", password="secret")
print(reader.metadata.title, [page.extract_text() for page in reader.pages])
