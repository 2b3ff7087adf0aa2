# Floating point: the Mandelbrot set, and particles that attract each other.
import math


def mandelbrot(size):
    inside = 0
    for row in range(size):
        for column in range(size):
            cx, cy = 3.0 * column / size - 2.0, 2.0 * row / size - 1.0
            x = y = 0.0
            steps = 0
            while steps < 50 and x * x + y * y <= 4.0:
                x, y = x * x - y * y + cx, 2.0 * x * y + cy
                steps += 1
            if steps == 50:
                inside += 1
    return inside


def particles(count, steps):
    xs = [(i * 7 % 11) * 1.5 for i in range(count)]
    ys = [(i * 5 % 13) * 1.25 for i in range(count)]
    for _ in range(steps):
        for i in range(count):
            fx = fy = 0.0
            for j in range(count):
                dx, dy = xs[j] - xs[i], ys[j] - ys[i]
                distance = math.sqrt(dx * dx + dy * dy + 1.0)
                fx += dx / distance
                fy += dy / distance
            xs[i] += fx * 0.001
            ys[i] += fy * 0.001
    return int((xs[0] + ys[count - 1]) * 1000000)


print(mandelbrot(120), particles(40, 80))
