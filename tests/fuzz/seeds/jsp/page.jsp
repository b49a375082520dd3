<%@ page import="a.B, c.*" extends="a.Page" pageEncoding="UTF-8" %>
<%@ taglib prefix="a" uri="urn:all" %>
<%@ taglib prefix='t' tagdir='/WEB-INF/tags' %>
<%@ include file="part.jspf" %>
<%-- comment --%><%! int n; %><%= "é" %>
<jsp:useBean id="b" class="a.Bean" type="B"/>
<a:out value="${a:f(b)}">\${x}</a:out><t:own/><a:own/>
