import api from './lib/index.js';

export const { Client, ComputeError, close, run, runCompute } = api;
export default api;
