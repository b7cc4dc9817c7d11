import { create, type DescMessage } from "@bufbuild/protobuf";
import { sizeDelimitedEncode } from "@bufbuild/protobuf/wire";
import { Schema } from "wirecol";
import ordersUrl from "../shop/orders.bin?url&no-inline";
import shopText from "../shop/shop.proto?raw";

export const shopProto = new File([shopText], "shop.proto");

export async function shopOrders(): Promise<File> {
  return new File([await (await fetch(ordersUrl)).blob()], "orders.bin");
}

const USUAL_PRICES = Object.entries({ tea: 6, mug: 14, teapot: 24, kettle: 42 });
const COUNTRIES = ["BR", "DE", "FR", "IN", "JP", "US"];

/** The same orders every time, written by protobuf-es. */
export function madeUpOrders(count: number): File {
  const order: DescMessage = Schema.fromProto(shopText).message("Order");
  let seed = 1;
  const below = (limit: number): number => {
    seed = (seed * 48271) % 2147483647;
    return seed % limit;
  };
  const item = (): object => {
    const [sku, usual] = USUAL_PRICES[below(USUAL_PRICES.length)];
    return { sku, price: (usual * (55 + below(31) + below(31) + below(31))) / 100, quantity: 1 + below(3) };
  };
  const records = Array.from({ length: count }, (_, index) => {
    const message = create(order, {
      id: BigInt(1001 + index),
      user: below(8) > 0 ? { id: 1 + below(5000), country: COUNTRIES[below(COUNTRIES.length)] } : undefined,
      items: Array.from({ length: 1 + below(2) }, item),
      status: 1 + below(3),
      placedAt: { seconds: BigInt(Date.UTC(2026, 0) / 1000 + 600 * index + below(600)) },
      labels: { env: below(2) ? "web" : "app" },
    });
    return sizeDelimitedEncode(order, message) as Uint8Array<ArrayBuffer>;
  });
  return new File(records, "made-up-orders.bin");
}
