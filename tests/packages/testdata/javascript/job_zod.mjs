import { z } from 'zod';
const User = z.object({ mail: z.email(), site: z.url(), age: z.coerce.number().int().min(18), tags: z.array(z.enum(['a', 'b'])).default([]) });
console.log(User.parse({ mail: 'a@b.example', site: 'https://b.example', age: '20' }), z.prettifyError(User.safeParse({ mail: 'x', age: 3 }).error), JSON.stringify(z.toJSONSchema(User)));
