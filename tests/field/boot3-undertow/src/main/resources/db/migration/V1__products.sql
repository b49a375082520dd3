create table product (name varchar(40));
insert into product values ('teapot');
