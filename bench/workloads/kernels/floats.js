// Floating point: the Mandelbrot set, and particles that attract each other.
function mandelbrot(size) {
  let inside = 0;
  for (let row = 0; row < size; row++) {
    for (let column = 0; column < size; column++) {
      const cx = (3 * column) / size - 2;
      const cy = (2 * row) / size - 1;
      let x = 0;
      let y = 0;
      let steps = 0;
      while (steps < 50 && x * x + y * y <= 4) {
        const next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
        steps++;
      }
      if (steps === 50) inside++;
    }
  }
  return inside;
}

function particles(count, steps) {
  const xs = Array.from({ length: count }, (_, i) => ((i * 7) % 11) * 1.5);
  const ys = Array.from({ length: count }, (_, i) => ((i * 5) % 13) * 1.25);
  for (let step = 0; step < steps; step++) {
    for (let i = 0; i < count; i++) {
      let fx = 0;
      let fy = 0;
      for (let j = 0; j < count; j++) {
        const dx = xs[j] - xs[i];
        const dy = ys[j] - ys[i];
        const distance = Math.sqrt(dx * dx + dy * dy + 1);
        fx += dx / distance;
        fy += dy / distance;
      }
      xs[i] += fx * 0.001;
      ys[i] += fy * 0.001;
    }
  }
  return Math.trunc((xs[0] + ys[count - 1]) * 1000000);
}

console.log(mandelbrot(120), particles(40, 80));
