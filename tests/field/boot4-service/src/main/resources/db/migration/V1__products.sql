create table product (id bigint primary key, name varchar(40));
insert into product values (1, 'teapot');
