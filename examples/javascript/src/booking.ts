import { z } from 'zod';

const MAX_NIGHTS = 30;

export type Room = 'single' | 'double';

export class BookingError extends Error {}

export const Guest = z.object({
  name: z.string().min(1),
  email: z.email(),
});

/**
 * The price of a stay, in cents.
 *
 * @throws {RangeError} If the stay is shorter than one night.
 */
export function quote(room: Room, nights: number): number {
  if (nights < 1) throw new RangeError('a stay is at least one night');
  if (nights > MAX_NIGHTS) throw new RangeError(`a stay is at most ${MAX_NIGHTS} nights`);
  switch (room) {
    case 'single':
      return nights * 8000;
    case 'double':
      return nights * 12000;
    default:
      throw new TypeError(`unknown room: ${room}`);
  }
}

export class Booking {
  private isCancelled = false;

  constructor(readonly room: Room) {}

  cancel(): void {
    this.isCancelled = true;
  }

  async checkIn(): Promise<string> {
    if (this.isCancelled) throw new BookingError('the booking is cancelled');
    return `key for a ${this.room} room`;
  }
}
