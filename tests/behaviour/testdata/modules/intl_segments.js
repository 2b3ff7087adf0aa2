const TEXT = 'Mr. Doe can\u2019t pay 1,024.50 (a:b, snake_case)!  Ok? \u{1F469}\u200d\u{1F527}\u{1F1F3}\u{1F1F4}\u{1F1F8} cafe\u0301\r\n\u0915\u094d\u0937\u093f \ud55c\uad6d\uc5b4abc \ud83d. end';
for (const granularity of ['grapheme', 'word', 'sentence']) {
  const segmenter = new Intl.Segmenter('hi', { granularity });
  const segments = segmenter.segment(TEXT);
  console.log(segmenter.resolvedOptions(), JSON.stringify(Array.from(segments, ({ segment, isWordLike }) => (isWordLike ? `<${segment}>` : segment)).join('|')));
  console.log([-1, 0, 9, 56, '57', NaN, TEXT.length].map((index) => segments.containing(index)?.index), Object.keys(segments.containing(0)));

  // A long text is read in stretches, whose edges fall at different places in it.
  const starts = Array.from(segmenter.segment(`${TEXT} `.repeat(60)), ({ index }) => index);
  console.log(starts.length, starts.reduce((sum, index) => sum + index), [...segmenter.segment('')]);
}
const iterator = new Intl.Segmenter().segment(7)[Symbol.iterator]();
console.log(`${iterator}`, iterator[Symbol.iterator]() === iterator, iterator.next(), iterator.next(), Intl.Segmenter.supportedLocalesOf(['ar', 'xx']));
