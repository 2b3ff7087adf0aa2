import axios from 'axios';
const client = axios.create({ baseURL: 'https://api.invalid', adapter: async (config) => ({ status: 200, config, data: config.data, headers: {} }) });
console.log(client.getUri({ url: '/a', params: { b: [1, 'é'] } }), (await client.post('/a', { c: 1 })).data);
