console.log(new ReadableStream(), new ReadableStream({ type: 'bytes' }), new WritableStream());
console.log(new TransformStream());
console.log(new Response('a').body);
