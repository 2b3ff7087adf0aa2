import { XMLBuilder, XMLParser } from 'fast-xml-parser';
const options = { ignoreAttributes: false, format: true }, tree = new XMLParser(options).parse('<a id="1"><b>2</b><b><![CDATA[<é>]]></b></a>');
console.log(JSON.stringify(tree), new XMLBuilder(options).build(tree));
