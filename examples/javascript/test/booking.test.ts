import { expect, test } from 'vitest';
import { quote } from '../src/booking.js';

test('quote prices one night', () => {
  expect(quote('single', 1)).toBe(8000);
});

test('quote refuses an empty stay', () => {
  expect(() => quote('single', 0)).toThrow(RangeError);
});
