create table orders (
  id       text primary key,
  customer text not null,
  sku      text not null,
  qty      bigint not null,
  status   text not null,
  changed  timestamptz not null
);
