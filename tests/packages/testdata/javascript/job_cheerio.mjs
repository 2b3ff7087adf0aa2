import * as cheerio from 'cheerio';
const $ = cheerio.load('<ul><li class=a>One &amp; <b>two</b><li><a href="/x?y=1">é</a></ul>');
$('li.a').addClass('b').append('<i>!</i>');
console.log($('li').map((_, li) => $(li).text()).get(), $('a[href^="/"]').attr('href'), $.html());
console.log(cheerio.loadBuffer(Buffer.from('<meta charset=latin1><p>\xe9', 'latin1'))('p').text());
