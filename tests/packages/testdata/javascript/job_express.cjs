// An application answers a request that never touches a socket.
const express = require('express'), http = require('http'), { PassThrough } = require('stream');
const app = express().get('/items/:id', (req, res) => res.status(201).json({ ...req.params, ...req.query }));
const socket = new PassThrough();
const request = Object.assign(new http.IncomingMessage(socket), { method: 'GET', url: '/items/7?a=1', httpVersionMajor: 1, httpVersionMinor: 1 });
const response = Object.assign(new http.ServerResponse(request), { sendDate: false }).on('finish', () => console.log(`${socket.read()}`));
response.assignSocket(socket);
app(request, response);
