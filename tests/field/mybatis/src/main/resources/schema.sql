create table product (name varchar(80));
insert into product values ('teapot');
